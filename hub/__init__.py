"""One local, lasting memory for all of a developer's AI tools."""

__version__ = "0.2.0"
