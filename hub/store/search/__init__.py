"""What a search reads: the indexes, their copy in RAM, and one scan of it."""
