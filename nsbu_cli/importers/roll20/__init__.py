"""Importing a character from a Roll20 export."""
