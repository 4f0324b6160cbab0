"""The owner's control: who may do what, who did what, and undoing it."""
