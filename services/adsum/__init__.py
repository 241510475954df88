"""Class attendance from one photo."""
