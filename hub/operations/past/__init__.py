"""Past sessions and commits: keeping them, who may read them, and searching them."""
