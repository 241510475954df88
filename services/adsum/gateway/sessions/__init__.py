"""The meetings of a course."""
