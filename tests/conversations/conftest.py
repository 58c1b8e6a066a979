import pytest

from playground.sessions.draft import Lane
from tests.conversations.forms import Visit
from tests.support.sessions import make_session


@pytest.fixture
def visit(client, transactional_db):
    """`visit(*lanes, mock=None, **draft)` opens the weather example. The mock is that of get_weather."""

    def open_session(*lanes, mock=None, **changes):
        session = make_session(list(lanes) or [Lane(model="single-call")], **changes)
        session.draft.tools[0].mock = mock
        session.save()
        return Visit(client, session)

    return open_session
