"""Repeating sessions, and the holidays that interrupt them."""
