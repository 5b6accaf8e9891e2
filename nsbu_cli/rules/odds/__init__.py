"""Exact chances, and the advice that follows from them."""
