"""Real MCP clients from npm, run against the hub with a scripted model and no network."""
