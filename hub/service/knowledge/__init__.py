"""What ties memories together: links, entities, domains and progress."""
