"""A session's register, and the log of its changes."""
