"""Runs every network. It knows nothing of students and stores nothing."""
