"""What ties memories together and keeps them tidy: links, entities, domains and progress."""
