"""Abuses real hubs, and checks that nothing is lost. Each scenario is a module with `run(trial)`."""
