"""What several groups of operations share."""
