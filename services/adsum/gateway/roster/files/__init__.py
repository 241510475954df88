"""The kinds of file that a roster comes in."""
