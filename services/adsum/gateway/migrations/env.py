"""Alembic runs this file for every command."""

from alembic import context

from adsum.gateway.migrations.schema import COMPARISON, metadata

context.configure(context.config.attributes["connection"], target_metadata=metadata(), **COMPARISON)
with context.begin_transaction():
    context.run_migrations()
