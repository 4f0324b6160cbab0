"""The parts of sync that need no database: the pairing code, and the files of a shared folder."""
