"""Exact probabilities, and suggestions for spending tokens and invoking effects."""
