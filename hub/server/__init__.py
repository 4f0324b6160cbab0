"""The hub process, and the ways into it."""
