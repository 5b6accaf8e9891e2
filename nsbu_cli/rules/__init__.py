"""The games, as pure functions on immutable values: no files, no terminal."""
