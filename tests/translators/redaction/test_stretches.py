import json
import random

import pytest

from tests.translators.redaction.samples import NOISE, PASSWORD, PEM, TOKENS
from translators.redaction import Redaction, bodies, stretches

PLANTED = [
    *({"content": f"It is {token}."} for token in TOKENS[:4]),
    {"content": PEM},
    {"content": f"DB_PASSWORD={PASSWORD}"},
    {"content": f"a repeat of {PASSWORD}, and of the header's {NOISE[::-1]}"},
    # The name that gives the key away is many seams before it.
    {"credentials": [*({"note": "n" * 300} for _ in range(20)), {"key": "plain-looking"}]},
]


def history(seed, turns=150):
    choose = random.Random(seed)
    return [
        choose.choice(PLANTED) if choose.random() < 0.1 else {"content": f'line "{turn}"\n' * choose.randrange(200)}
        for turn in range(turns)
    ]


def redact(body, key=NOISE[::-1]):
    redaction = Redaction()
    redaction.request_headers({"authorization": f"Bearer {key}"})
    return redaction.body(body, "the body"), redaction.removals


@pytest.mark.parametrize("seed", range(6))
def test_stretches_give_what_the_whole_gives_whatever_was_searched_before(seed, monkeypatch):
    body = json.dumps({"messages": history(seed)}, indent=seed % 2 or None).encode()
    keys = [NOISE[::-1], "another-key-1234", NOISE[::-1]]
    in_stretches = [redact(body, key) for key in keys]
    monkeypatch.setattr(bodies, "_SHORTEST_HISTORY_BYTES", len(body))
    assert in_stretches == [redact(body, key) for key in keys]
    assert b"REMOVED" in in_stretches[0][0]


def test_the_next_turn_searches_only_its_end(monkeypatch):
    messages, searched, search = history("long", 800), [], stretches.SearchedText
    redact(json.dumps({"messages": messages[:-2]}).encode())
    monkeypatch.setattr(stretches, "SearchedText", lambda data, *rest: searched.append(data) or search(data, *rest))
    redact(body := json.dumps({"messages": messages}).encode())
    assert 0 < sum(map(len, searched)) < len(body) / 5
