"""Declaring, rolling and judging a check."""
