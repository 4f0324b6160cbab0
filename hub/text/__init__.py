"""Reading text: files as people save them, Markdown, index terms and the wording of statements."""
