"""LTI 1.3: launches from an LMS, its rosters in, and grades back."""
