"""The actions themselves, a topic to a module."""
