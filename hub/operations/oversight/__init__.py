"""The owner's control: who did what, and reviewing, undoing, erasing or exporting it."""
