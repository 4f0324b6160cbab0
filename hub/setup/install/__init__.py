"""Registers the hub in AI tools' own configuration files, as `clients/` describes them."""
