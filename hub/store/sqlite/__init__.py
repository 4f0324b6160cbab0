"""The store on SQLite: two files in the data folder, their backups and their repair."""
