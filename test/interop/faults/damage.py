"""Ways to damage a file, and a cap on what a backend may spend on it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from support.session import Session

EXTREME_NUMBERS = [-(2**63), -(2**31), -2, -1, 0, 1, 2, 99, 2**31 - 1, 2**31, 2**62, 2**63 - 1]
ODD_JSON = [b"null", b'""', b'"x"', b'"../x"', b"[]", b"{}", b"true", b"1.5", b'"ARRAY"', b'"INT"']


@contextmanager
def replaced(path: Path, content: bytes) -> Iterator[None]:
    original = path.read_bytes()
    path.write_bytes(content)
    yield
    path.write_bytes(original)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def zigzag(number: int) -> bytes:
    return varint(number << 1 ^ number >> 63)


def overwritten(content: bytes, offset: int, patch: bytes) -> bytes:
    return (content[:offset] + patch + content[offset + len(patch) :])[: len(content)]


def with_byte_flipped(content: bytes, offset: int, mask: int) -> bytes:
    return overwritten(content, offset, bytes([content[offset] ^ mask]))


def _with_other_value(text: bytes, rng: Random) -> bytes:
    value = rng.choice(list(re.finditer(rb'(?<=: )"[^"]*"|(?<=[ "])-?\d+(?=[,"\s])', text)))
    others = ODD_JSON if value[0].startswith(b'"') else [b"%d" % n for n in EXTREME_NUMBERS]
    return text[: value.start()] + rng.choice(others) + text[value.end() :]


def damaged(content: bytes, rng: Random) -> bytes:
    """Mostly of the same length, since a manifest would give a change of length away."""
    if content.startswith(b"{") and rng.random() < 0.7:
        return _with_other_value(content, rng)
    # Most of a small Avro file is its schema.
    body = content.index(content[-16:]) if content.startswith(b"Obj") else 0
    offset = rng.randrange(rng.choice([0, body, body, body]), len(content))
    return rng.choice(
        [
            *[with_byte_flipped(content, offset, 1 << rng.randrange(8))] * 4,
            *[with_byte_flipped(content, offset, rng.randrange(1, 256))] * 2,
            overwritten(content, offset, zigzag(rng.choice(EXTREME_NUMBERS))),
            overwritten(content, offset, rng.randbytes(8)),
            overwritten(content, offset, bytes(512)),
            content[:offset],
        ]
    )


def cap_resources(pg: Session, megabytes: int, seconds: int) -> None:
    """For the rest of the session. A statement that needs more fails with 53200 or 57014."""
    pg.set("jit", "off")
    pg.set("statement_timeout", f"{seconds}s")
    pid = pg.connection.info.backend_pid
    pg.run(f"COPY (SELECT WHERE false) TO PROGRAM 'prlimit --pid {pid} --data={megabytes << 20}'")
