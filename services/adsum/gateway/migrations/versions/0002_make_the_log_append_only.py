"""Make the logs append-only."""

from alembic import op

revision = "0002"
down_revision = "0001"

LOGS = ("record_changes", "audit_events")


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        for log in LOGS:
            for action in ("update", "delete"):
                op.execute(
                    f"CREATE TRIGGER {log}_no_{action} BEFORE {action} ON {log} "
                    "BEGIN SELECT RAISE(ABORT, 'this log is append-only'); END"
                )
        return
    op.execute(
        "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE 'this log is append-only'; END $$"
    )
    for log in LOGS:
        op.execute(
            f"CREATE TRIGGER {log}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {log} "
            "EXECUTE FUNCTION refuse_change()"
        )
