"""Types and calculations that several importers use."""
