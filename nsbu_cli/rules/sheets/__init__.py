"""The character sheet: its model, its parts, and the code that validates and edits it."""
