"""Other programs' 5e characters, boiled down to a name and bonuses."""
