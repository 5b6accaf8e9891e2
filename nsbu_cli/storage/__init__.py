"""Reading and writing a table's folder: its sheets, state files, lock and log."""
