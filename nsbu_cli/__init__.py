"""A dice roller and referee for Never Stop Blowing Up. These modules are internal."""

__version__ = "1.0.0"
