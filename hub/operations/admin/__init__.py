"""Keeping a hub healthy: status, checks and projects."""
