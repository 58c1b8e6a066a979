"""Equal bytes are stored once, read back exactly, and never shared between users."""

import json
import random

import pytest

from playground.engine.deleting import delete_session
from playground.runs.models import holder_of
from playground.storage.cutting import MAX_BYTES, cut
from playground.storage.models import Holding, Piece
from playground.storage.pieces import MAX_INLINE_BYTES, SessionGone, read_bytes, store_bytes
from tests.support.accounts import make_user
from tests.support.agent import agent_draft
from tests.support.sessions import make_session
from translators import DIALECTS, Target, encode_request

SIZES = (0, 1, MAX_INLINE_BYTES, MAX_INLINE_BYTES + 1, MAX_BYTES - 1, MAX_BYTES, MAX_BYTES + 1, 5 * MAX_BYTES)


def stored_size():
    return sum(len(data) for data in Piece.objects.values_list("data", flat=True))


def request_at(turn, dialect="anthropic"):
    return encode_request(agent_draft(turn).conversation(), Target(dialect, model="m")).content


def awkward_bytes(seed):
    choose = random.Random(seed)
    stretches = [b'},{"', b'},\n  {\n"', "é😀".encode(), b"\x00", b"\x80" * 9, b"a" * 5_000, choose.randbytes(700)]
    return b"".join(choose.choices(stretches, k=choose.randrange(400)))


@pytest.mark.django_db
def test_any_bytes_read_back_exactly():
    holder = holder_of(make_session())
    samples = [*(filler * size for size in SIZES for filler in (b"a", b"\x80")), *map(awkward_bytes, range(30))]
    references = [store_bytes(data, holder) for data in samples]
    assert list(map(read_bytes, references)) == samples


@pytest.mark.parametrize("shift", range(4))
def test_text_is_cut_between_characters_into_bounded_pieces(shift):
    text = "a" * shift + "😀" * MAX_BYTES
    pieces = list(cut(text.encode()))
    assert "".join(piece.decode() for piece in pieces) == text
    assert max(map(len, pieces)) <= 2 * MAX_BYTES


@pytest.mark.django_db
def test_equal_bytes_are_stored_once_and_compressed():
    body = request_at(40)
    first = store_bytes(body, holder_of(make_session()))
    size = stored_size()
    assert size < len(body) * 0.7
    assert store_bytes(body, holder_of(make_session())) == first
    assert stored_size() == size


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_further_turn_adds_little(dialect):
    before, after = request_at(100, dialect), request_at(101, dialect)
    assert sum(map(len, set(cut(after)) - set(cut(before)))) < len(after) / 5


@pytest.mark.parametrize("indent", [None, 2])
def test_a_marker_that_moves_changes_only_the_pieces_around_it(indent):
    def marked_at(place):
        body = json.loads(request_at(200))
        body["messages"][place]["content"][-1]["cache_control"] = {"type": "ephemeral"}
        return json.dumps(body, indent=indent).encode()

    before, after = marked_at(2), marked_at(200)
    assert sum(map(len, set(cut(after)) - set(cut(before)))) < len(after) / 6


@pytest.mark.django_db
def test_two_users_share_no_piece():
    """With no row in common, what one stores changes neither the time nor the space that the other's takes."""
    body, sessions = request_at(20), [make_session(owner=make_user(name)) for name in ("ada", "bob")]
    references = [store_bytes(body, holder_of(session)) for session in sessions]
    adas, bobs = (set(Holding.objects.filter(session=each).values_list("piece", flat=True)) for each in sessions)
    assert len(adas) == len(bobs) > 1
    assert adas.isdisjoint(bobs)
    delete_session(sessions[0].id)
    assert set(Piece.objects.values_list("digest", flat=True)) == bobs
    assert read_bytes(references[1]) == body


@pytest.mark.django_db
def test_a_piece_stays_until_its_last_session_goes():
    body, first, second = request_at(20), make_session(), make_session()
    [reference] = {store_bytes(body, holder_of(session)) for session in (first, second)}
    delete_session(first.id)
    assert read_bytes(reference) == body
    delete_session(second.id)
    assert not Piece.objects.exists()
    with pytest.raises(SessionGone):
        read_bytes(reference)


@pytest.mark.django_db
def test_a_deleted_session_stores_nothing():
    holder = holder_of(make_session())
    delete_session(holder.session_id)
    with pytest.raises(SessionGone):
        store_bytes(request_at(1), holder)
    assert not Piece.objects.exists()
