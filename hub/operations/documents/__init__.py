"""Memories that come from a project's files, or are about them."""
