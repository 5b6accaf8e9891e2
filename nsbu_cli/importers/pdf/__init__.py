"""Importing a character from the form fields of a PDF sheet."""
