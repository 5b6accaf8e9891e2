"""The action handlers, with one module for each topic."""
