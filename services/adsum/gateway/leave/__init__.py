"""Absence excused in advance."""
