"""The folder on disk: its sheets, its lock and its history."""
