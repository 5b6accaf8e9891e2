"""Importing a character from D&D Beyond's JSON."""
