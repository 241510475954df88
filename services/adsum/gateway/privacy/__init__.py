"""Consent and retention."""
