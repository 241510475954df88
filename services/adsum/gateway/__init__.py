"""Owns people, courses and attendance. One package a feature; `kit` holds what they share."""
