"""Videos: a pan across the class, and a student's turn of the head."""
