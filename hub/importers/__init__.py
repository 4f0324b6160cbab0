"""Readers of what users already have. They only parse: the gate does the rest."""
