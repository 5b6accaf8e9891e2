"""Buying, gaining, losing and invoking effects, and applying them to rolls."""
