"""Counters on a sheet, such as gold and spell slots, and changes to them."""
