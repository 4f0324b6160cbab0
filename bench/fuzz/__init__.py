"""Fuzzes the parsers that we wrote. docs/measurements.md has the method and the figures."""
