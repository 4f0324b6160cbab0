"""Agents' sessions, with no database: events, the spool, and distilling."""
