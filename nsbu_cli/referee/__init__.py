"""Every action of the game as one call, which never prints or asks."""
