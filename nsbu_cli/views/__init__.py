"""Formats results for the terminal, Markdown and phones. Users' text is never treated as markup."""
