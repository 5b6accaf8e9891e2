"""Errors, limits, and reading names, numbers and text as people type them."""
