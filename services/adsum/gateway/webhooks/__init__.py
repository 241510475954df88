"""Webhooks, and other calls that leave the gateway."""
