"""The history of a table, and saving through it."""
