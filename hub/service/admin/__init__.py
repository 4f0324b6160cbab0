"""Keeping a hub healthy: status, checks, backups and projects."""
