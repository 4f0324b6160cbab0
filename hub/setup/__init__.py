"""Setting hub up: wiring it into AI tools, starting it at login, and checking that it works."""
