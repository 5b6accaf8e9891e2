"""Parsing and rolling dice expressions such as 2d6+3, and the sources of die faces."""
