"""Renders results for the terminal with Rich."""
