"""Ordinary dice, and where the faces of all dice come from."""
