"""A character, and the records that it holds."""
