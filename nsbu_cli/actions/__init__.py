"""Everything that can be done at a table. An action never prints or asks."""
