"""Sends closed sessions to an Attendance activity (mod_attendance) in Moodle."""
