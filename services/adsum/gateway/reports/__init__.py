"""Attendance across a course."""
