"""What a consumer makes of a stream."""

from collections.abc import Iterable, Sequence

from support.judge.values import Row, in_order


def replay(stream: Iterable[Row], key: Sequence[int], rows: Iterable[Row] = ()) -> list[Row]:
    """Applies what Table.stream() returns to `rows`. `key` has the positions of the key's columns.

    The changelog must be complete: each -U and -D retracts exactly the row that is there, each +U
    follows a -U, and no row is added over another.
    """

    def key_of(row: Row) -> Row:
        return tuple(row[position] for position in key)

    present = {key_of(row): row for row in rows}
    being_updated: set[Row] = set()
    for record in stream:
        kind, row = record[0], record[1:]
        there = present.pop(key_of(row), None)
        if kind in ("-U", "-D"):
            assert there and in_order([there]) == in_order([row]), f"{record} meets {there}"
        else:
            assert there is None, f"{record} meets {there}"
            present[key_of(row)] = row
        assert (key_of(row) in being_updated) == (kind == "+U"), f"{record}: -U and +U do not pair"
        being_updated.discard(key_of(row))
        if kind == "-U":
            being_updated.add(key_of(row))
    assert not being_updated, f"no +U for {being_updated}"
    return in_order(present.values())


def replay_upserts(
    stream: Iterable[Row], key: Sequence[int], rows: Iterable[Row] = ()
) -> list[Row]:
    """The same without the checks, for a table whose stream is only its input."""
    present = {tuple(row[position] for position in key): row for row in rows}
    for kind, *values in stream:
        row_key = tuple(values[position] for position in key)
        if kind in ("-U", "-D"):
            present.pop(row_key, None)
        else:
            present[row_key] = tuple(values)
    return in_order(present.values())
