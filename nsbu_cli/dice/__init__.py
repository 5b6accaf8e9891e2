"""Ordinary dice, and all that nsbu knows of the d20 library."""
