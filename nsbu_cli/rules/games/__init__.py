"""What each game is made of, as values."""
