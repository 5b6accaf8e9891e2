"""Commands that ask questions or keep redrawing the terminal."""
