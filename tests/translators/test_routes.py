import pytest

from translators.registry import DIALECTS
from translators.routes import Route


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
@pytest.mark.parametrize("stream", [True, False])
def test_a_route_finds_what_it_wrote_and_no_other_does(dialect, stream):
    base, model = f"https://host.test/models/a{dialect.prefix}", "a/b:c?d#e%41 é"
    url = base + dialect.route.write(model, stream=stream)
    found = dialect.route.find(url)
    expected = (model, stream) if dialect.route.streamed_path else ("", None)
    assert (found.base, found.model, found.stream) == (base, *expected)
    assert [each for each in DIALECTS.values() if each.route.recognises(url)] == [dialect]


def test_a_common_path_counts_only_after_its_prefix():
    route = Route("/chat", only_after="/v2")
    assert (route.find("/v2/chat/?a=1").base, route.find("/v1/chat")) == ("/v2", None)
    assert route.find("/v1/chat", anywhere=True).base == "/v1"


def test_a_relative_shows_the_dialect_but_is_not_the_route():
    route = Route("/messages", relatives="/messages/count_tokens")
    assert (route.recognises("/v1/messages/count_tokens"), route.find("/v1/messages/count_tokens")) == (True, None)
