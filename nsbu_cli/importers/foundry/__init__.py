"""Importing a character from a Foundry VTT export."""
