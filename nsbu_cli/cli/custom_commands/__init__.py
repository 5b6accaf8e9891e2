"""Handlers for commands that ask questions or print in their own way, one module per topic."""
