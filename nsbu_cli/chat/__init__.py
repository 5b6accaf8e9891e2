"""Posting the table's rolls and notes to a chat's webhook."""
