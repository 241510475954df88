"""Alembic migrations, which the gateway runs as it starts."""
