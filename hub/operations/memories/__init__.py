"""Writing, reading and changing memories."""
