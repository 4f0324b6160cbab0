"""MCP: what is offered, the stdio relay, and turning a request into an operation."""
