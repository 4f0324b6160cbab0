"""Files that stay the source of their memories: imported ones, and those in `.hub/memory/`."""
