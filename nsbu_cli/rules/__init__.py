"""The game rules, as pure functions on immutable values, with no file or terminal access."""
