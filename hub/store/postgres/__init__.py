"""The store on PostgreSQL, which several hubs may share. It is imported only when a URL asks for it."""
