"""Measurements of speed and accuracy. docs/performance.md says how to run each."""
