"""Fuzzes the parsers that we wrote. docs/limits.md has the method and the figures."""
