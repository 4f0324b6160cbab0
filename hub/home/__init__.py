"""The data folder and this install: paths, settings, keys, and how clients find the hub."""
