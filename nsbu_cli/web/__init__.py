"""The players' pages and the stage. No rule of the game is here."""
