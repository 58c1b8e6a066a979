import json

import pytest

from translators.errors import InputError
from translators.reading import read_tools
from translators.reading.curl import parse_curl

KEY = "made0up0key0for0tests"
URL = "https://api.example/v1/chat"
BODY = '{"name": "a", "description": "It\'s $5 & \\"é\\""}'
SINGLE = "'" + BODY.replace("'", "'\\''") + "'"
ESCAPED = BODY.replace("\\", "\\\\").replace('"', '\\"')
CARETS = "".join(f"^{character}" if character in '"\\{}&$' else character for character in ESCAPED)


@pytest.mark.parametrize(
    "command",
    [
        f"curl {URL} \\\n  -H 'Accept: a/b' \\ \n  -H \"Authorization: Bearer {KEY}\" \\\n  -d {SINGLE}",
        f"$ curl -sS -X POST -u me:{KEY} --url={URL}?key={KEY} -HAccept:a/b --json {SINGLE} | jq .",
        f"# It's a test\nexport KEY={KEY}\ncurl {URL} --header 'Accept: a/b' --data \"{ESCAPED}\"",
        f"curl '{URL}' -H 'Accept: a/b' -b 's={KEY}' --data-raw $'"
        + BODY.replace("\\", "\\\\").replace("'", "\\'").replace("é", "\\u00e9")
        + "'",
        f"curl {URL} -d @- <<'EOF' -H 'Accept: a/b'\n{BODY}\nEOF\n",
        f"cat <<EOF | curl {URL} \\\n -H 'Accept: a/b' --data-binary @-\n{BODY}\nEOF",
        f"curl {URL} -d \"$(cat <<'JSON'\n{BODY}\nJSON\n)\" -H 'Accept: a/b'",
        f"echo {SINGLE} | curl {URL} -H 'Accept: a/b' -d @-",
        f'curl ^"{URL}^" ^\r\n  -H ^"Accept: a/b^" ^\r\n  -H ^"x-api-key: {KEY}^" ^\r\n  --data-raw ^"{CARETS}^"',
        f'curl.exe {URL} `\n -H "Accept: a/b" `\n -d "{ESCAPED}"',
    ],
    ids=range(10),
)
def test_every_quoting_gives_the_same_request(command):
    parsed = parse_curl(command)
    assert (parsed.url, parsed.headers, parsed.body) == (URL, {"Accept": "a/b"}, BODY)
    assert [tool.description for tool in read_tools(command)] == [json.loads(BODY)["description"]]


def test_a_key_survives_nowhere():
    body = json.dumps({"api_key": "short", "tools": [{"name": "a", "description": f"Uses {KEY}"}]})
    headers = f"-H 'x-goog-api-key: {KEY}' -H 'X-Odd: sk-{KEY}' -H 'Referer: https://a.example/?token={KEY}'"
    command = f"curl 'https://me:{KEY}@api.example/v1?alt=sse&key={KEY}#{KEY}' {headers} -d '{body}'"
    assert parse_curl(command).url == "https://api.example/v1?alt=sse"
    everything = repr((parse_curl(command), read_tools(command)))
    assert KEY not in everything
    assert "short" not in everything


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ('-d \'{"a": 1', "line 2, column 4: This quote is never closed"),
        ("-d '{\n\"a\" 1}'", "line 3, column 5: Expected ':'"),
        ("-d @body.json", "from a file"),
        ("-d @- <<EOF\n{}", "heredoc is never closed"),
        ("-X GET", "sends no body"),
        (f"-d '{{\"tools\": [{KEY}]}}'", "bare word"),
    ],
)
def test_errors_give_the_place_and_no_key(rest, words):
    with pytest.raises(InputError, match=words) as caught:
        read_tools(f"curl {URL}?key={KEY} -H 'x-api-key: {KEY}' \\\n{rest}")
    assert KEY not in str(caught.value)


def test_another_command_is_refused():
    with pytest.raises(InputError, match="not a curl command"):
        parse_curl("wget example")


def test_a_key_that_is_removed_from_a_tool_is_reported():
    body = json.dumps({"tools": [{"name": "a", "description": f"Uses {KEY}"}]})
    [finding] = read_tools(f"curl {URL} -H 'x-api-key: {KEY}' -d '{body}'").findings
    assert finding.message == "Removed a repeat of a credential in the request body at /tools/0/description."
