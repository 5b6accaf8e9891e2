"""Ready sheets for 5e: monsters and heroes. Their files are read only when asked for."""
