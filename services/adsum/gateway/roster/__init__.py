"""Who takes which course, and when."""
