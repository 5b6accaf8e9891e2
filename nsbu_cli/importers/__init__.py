"""Importing 5e characters from D&D Beyond, Foundry VTT, Roll20 and PDF sheets."""
