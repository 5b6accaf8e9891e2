"""Shared helpers: errors, limits, requests, and parsing of names, numbers and text."""
