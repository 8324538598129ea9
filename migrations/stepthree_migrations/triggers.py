"""Rows that the database itself keeps from changing."""

from alembic import op


def forbid(table: str, event: str, condition: str = "1 = 1") -> None:
    """On SQLite, a later revision that rebuilds the table must create its triggers again."""
    name = f"forbid_{event.lower()}_{table}"
    trigger = f"CREATE TRIGGER {name} BEFORE {event} ON {table} FOR EACH ROW"
    message = f"'this row of {table} is immutable'"
    if op.get_bind().dialect.name == "sqlite":
        op.execute(f"{trigger} WHEN {condition} BEGIN SELECT RAISE(ABORT, {message}); END")
        return
    op.execute(
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        f"IF {condition} THEN RAISE integrity_constraint_violation USING MESSAGE = {message}; END IF; "
        f"RETURN {'OLD' if event == 'DELETE' else 'NEW'}; END $$"
    )
    op.execute(f"{trigger} EXECUTE FUNCTION {name}()")
