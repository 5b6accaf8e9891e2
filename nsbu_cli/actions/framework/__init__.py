"""How an action is declared and performed, and what its handler works with."""
