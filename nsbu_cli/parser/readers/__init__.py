"""Functions that read a slot's value from a line. Each module lists its own in `SLOT_TYPES`."""
