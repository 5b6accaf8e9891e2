"""One grammar for every command: who, what, and to whom."""
