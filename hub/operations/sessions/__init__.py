"""What hooks capture, and what is made of it."""
