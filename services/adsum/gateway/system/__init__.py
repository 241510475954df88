"""The installation itself: its keys and its health."""
