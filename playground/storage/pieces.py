"""Bytes to a short reference and back. Equal pieces of one owner's bytes are stored once.

A reference is one tag byte, then either the compressed bytes themselves or the digest of a piece that lists the
digests of the others. References never come from outside, so holding one is the right to read it. A migration writes
through this module, so it names tables and not models, and the format can only be added to.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import chain
from typing import Any, NamedTuple

from django.db import connection

from playground.base import database
from playground.base.refusal import Refusal
from playground.storage.cutting import AVERAGE_BYTES, cut

MAX_INLINE_BYTES = 2_048
DIGEST_BYTES = 16
# With the average piece, a step writes about a quarter of a megabyte.
STEP_PIECES = 32
_QUERY_PIECES = 256
_INLINE, _LISTED = b"i", b"l"
# Nearly as small as the default level, in a third of the time.
_LEVEL = 3
# The reference to no bytes.
EMPTY = _INLINE + zlib.compress(b"", _LEVEL)
_IS_UNHELD = "NOT EXISTS (SELECT 1 FROM storage_holding WHERE piece_id = digest)"


class Holder(NamedTuple):
    session_id: str
    owner_id: int | None
    piece_bytes: int = AVERAGE_BYTES


class SessionGone(Refusal):
    def __init__(self) -> None:
        super().__init__("This session has been deleted.", status=404)


def store_bytes(data: bytes, holder: Holder, inline_up_to: int = MAX_INLINE_BYTES) -> bytes:
    """Return the reference. The bytes stay until the holder's session is deleted."""
    if len(data) <= inline_up_to:
        return _INLINE + zlib.compress(data, _LEVEL)
    pieces = [(_digest(piece, holder), piece) for piece in cut(data, holder.piece_bytes)]
    listing = bytes.fromhex("".join(digest for digest, _ in pieces))
    root = _digest(listing, holder)
    by_digest = dict([*pieces, (root, listing)])
    held = _select("SELECT piece_id FROM storage_holding WHERE session_id = %s AND piece_id", by_digest, holder[:1])
    for (digest,) in held:
        del by_digest[digest]
    for digests in _in_groups(list(by_digest), STEP_PIECES):
        known = _stored_among(digests)
        packed = {digest: zlib.compress(by_digest[digest], _LEVEL) for digest in digests if digest not in known}
        database.transact(_hold, holder.session_id, {digest: by_digest[digest] for digest in digests}, packed)
    return _LISTED + bytes.fromhex(root)


def read_bytes(reference: bytes) -> bytes:
    if is_inline(reference):
        return zlib.decompress(reference[1:])
    return _read(_listed_in(_read([reference[1:].hex()])))


def is_inline(reference: bytes) -> bool:
    return reference.startswith(_INLINE)


def release_some(session_id: str) -> bool:
    """One step, in a transaction: let go of some pieces, and delete those that nobody else holds. False when done."""
    with connection.cursor() as cursor:
        _lock_pieces(cursor)
        cursor.execute("SELECT piece_id FROM storage_holding WHERE session_id = %s LIMIT %s", [session_id, STEP_PIECES])
        if not (digests := [digest for (digest,) in cursor.fetchall()]):
            return False
    release(session_id, digests)
    return True


def find_unused(session_id: str, references: Iterable[bytes]) -> list[list[str]]:
    """What the session holds that none of these references needs, in groups of one step each."""
    used = {reference[1:].hex() for reference in references if not is_inline(reference)}
    for roots in _in_groups(list(used), _QUERY_PIECES):
        used.update(_listed_in(_read(roots)))
    with connection.cursor() as cursor:
        cursor.execute("SELECT piece_id FROM storage_holding WHERE session_id = %s", [session_id])
        return list(_in_groups([digest for (digest,) in cursor.fetchall() if digest not in used], STEP_PIECES))


def release(session_id: str, digests: list[str]) -> None:
    """In a transaction."""
    with connection.cursor() as cursor:
        _lock_pieces(cursor)
        sql = f"DELETE FROM storage_holding WHERE session_id = %s AND piece_id IN {_marks(digests)}"
        cursor.execute(sql, [session_id, *digests])
    delete_unheld(digests)


def find_unheld() -> list[list[str]]:
    """In groups of one step each."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT digest FROM storage_piece WHERE {_IS_UNHELD}")
        return list(_in_groups([digest for (digest,) in cursor.fetchall()], STEP_PIECES))


def delete_unheld(digests: list[str]) -> None:
    """In a transaction."""
    with connection.cursor() as cursor:
        _lock_pieces(cursor)
        cursor.execute(f"DELETE FROM storage_piece WHERE digest IN {_marks(digests)} AND {_IS_UNHELD}", digests)


def _digest(piece: bytes, holder: Holder) -> str:
    return blake2b(piece, digest_size=DIGEST_BYTES, key=f"owner {holder.owner_id}".encode()).hexdigest()


def _listed_in(listing: bytes) -> list[str]:
    return [listing[start : start + DIGEST_BYTES].hex() for start in range(0, len(listing), DIGEST_BYTES)]


def _hold(session_id: str, pieces: dict[str, bytes], packed: dict[str, bytes]) -> None:
    with connection.cursor() as cursor:
        _lock_pieces(cursor)
        cursor.execute("SELECT 1 FROM saved_sessions_session WHERE id = %s", [session_id])
        if cursor.fetchone() is None:
            raise SessionGone
        # The deletion of another session may have taken a piece since it was looked for.
        expected = [digest for digest in pieces if digest not in packed]
        packed |= {lost: zlib.compress(pieces[lost], _LEVEL) for lost in {*expected} - _stored_among(expected)}
        _insert(cursor, "storage_piece (digest, data)", list(packed.items()))
        _insert(cursor, "storage_holding (session_id, piece_id)", [(session_id, digest) for digest in pieces])


def _lock_pieces(cursor: Any) -> None:
    """Holding and releasing must not interleave. On SQLite the transaction sees to that."""
    if connection.vendor == "postgresql":
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended('pieces', 0))")


def _stored_among(digests: Sequence[str]) -> set[str]:
    return {digest for (digest,) in _select("SELECT digest FROM storage_piece WHERE digest", digests)}


def _read(digests: list[str]) -> bytes:
    rows = _select("SELECT digest, data FROM storage_piece WHERE digest", set(digests))
    found = {digest: zlib.decompress(data) for digest, data in rows}
    try:
        return b"".join([found[digest] for digest in digests])
    except KeyError:
        raise SessionGone from None


def _select(query: str, digests: Iterable[str], values: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    rows = []
    with connection.cursor() as cursor:
        for group in _in_groups(list(digests), _QUERY_PIECES):
            cursor.execute(f"{query} IN {_marks(group)}", [*values, *group])
            rows += cursor.fetchall()
    return rows


def _insert(cursor: Any, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
    if rows:
        marks = ", ".join(map(_marks, rows))
        cursor.execute(f"INSERT INTO {table} VALUES {marks} ON CONFLICT DO NOTHING", list(chain.from_iterable(rows)))


def _marks(values: Sequence[Any]) -> str:
    return f"({', '.join(['%s'] * len(values))})"


def _in_groups(digests: list[str], size: int) -> Iterator[list[str]]:
    return (digests[start : start + size] for start in range(0, len(digests), size))
