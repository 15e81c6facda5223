"""Finds the extension's functions in the catalog, so that a rule's test also covers a new one."""

from support.session import Session, literal


def changing_calls(pg: Session, relation: str, dry_run: bool = False) -> dict[str, str]:
    """A call for each signature that changes a table, with NULL for its other arguments."""
    signatures = pg.rows("""
        SELECT oid::regprocedure::text, proname::text, proargtypes::regtype[]::text[],
               array_position(proargnames, 'dry_run')
        FROM pg_proc
        WHERE pronamespace = 'paimon'::regnamespace AND proargtypes[0] = 'regclass'::regtype
          AND 'dry_run' = ANY (proargnames)""")
    calls = {}
    for signature, name, types, place in signatures:
        arguments = [
            literal(relation),
            *(f"NULL::{kind}" for kind in types[1 : place - 1]),
            literal(dry_run),
        ]
        calls[signature] = f"SELECT * FROM paimon.{name}({', '.join(arguments)})"
    assert "paimon.delete_tag(regclass,text,boolean)" in calls
    return calls
