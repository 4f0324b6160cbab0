"""Finding memories, and fitting them into an agent's context."""
