import base64
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.translators.decoding import wire
from tests.translators.redaction.samples import NOISE, PASSWORD, PEM, PEM_LINES, TOKENS, pieces, redacted
from translators.redaction import REMOVED, Redaction, describe_removals
from translators.redaction.escapes import SLICE_BYTES

GITHUB = "ghp_" + NOISE
NAMES = (
    "api_key apiKey X-Api-Key aws_secret_access_key aws_session_token SecretAccessKey client_secret clientSecret"
    " refresh_token db.password authentication.key x-bf-vk OPENAI_KEY authorization_token"
)
# `§` stands for the secret.
SETTINGS = [
    *(json.dumps({name: "§"}) for name in NAMES.split()),
    '{"data_sources": [{"authentication": {"type": "api_key", "key": "§"}}]}',
    '{"credentials": {"scopes": ["a"], "value": "§"}}',
    '{"extra_headers": {"x-some-gateway": "§"}}',
    '{"headers": {"Authorization": "Bearer §"}}',
    '[{"name": "DB_PASSWORD", "value": "§"}]',
    '{\n  "password" :\n  "§"\n}',
    "{'api_key': '§'}",
    "postgres://app:§@db.example:5432/shop",
    "redis://:§@db.example",
    "https://a.example/v1?alt=sse&key=§&x=1",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "Driver=x; Pwd=§",
    "DefaultEndpointsProtocol=https;AccountKey=§;EndpointSuffix=a.example",
    "export AWS_SECRET_ACCESS_KEY=§\nls",
    'client = Client(api_key="§")',
    'os.environ["API_KEY"] = "§"',
    "db:\n\tpassword: §\n",
    "Authorization: Basic §",
    "mysql --password § -h db",
    "curl -u ada:§ https://a.example",
    "<password>§</password>",
    "My password is § by the way",
    "aws_secret_access_key\t= §",
    "aws_secret_access_key                    =           §",
    "aws configure set aws_secret_access_key §",
    "machine a.example login ada password §",
    "postgres://app@srv:§@srv.db.example/shop",
    "app:§@tcp(db:3306)/shop",
    '{"api_key": ["§"]}',
]
ORDINARY = [
    '{"type": "object", "properties": {"api_key": {"type": "string", "description": "Your API key"}}}',
    '{"authentication": {"type": "object", "properties": {"key": {"type": "string"}}, "required": ["key"]}}',
    '{"required": ["api_key", "password"], "api_key": "string", "password": "The password of the user"}',
    '{"max_tokens": 4096, "input_tokens": "12345678", "token": "Hello", "eos_token": "<|im_end|>"}',
    f'{{"id": "call_{NOISE}", "signature": "{NOISE}", "next_page_token": "{NOISE}", "key": "{NOISE}"}}',
    f'{{"prompt_cache_key": "{NOISE}", "idempotency_key": "{NOISE}", "public_key": "{NOISE}"}}',
    '{"api_key": "${OPENAI_API_KEY}", "secret": "<secret>", "access_token": "YOUR_TOKEN", "password": ""}',
    '{"messages": [{"content": "Enter your password: "}, {"content": "api_key="}], "password": 12345678}',
    'password = input("Password: ") + suffix("x")\napi_key=api_key, token=self.token, secret=load(name)',
    "def connect(password: str, api_key: Optional[str] = None): return password == other1234",
    'type = hidden ? "password" : "plain"; fetch(url, {credentials: "include"})',
    f"task-{NOISE} sk-fading-circle-container hf_hub_download_with_retries PWD=/home/ada",
    "git@github.com:a/b.git ssh://git@host/a https://a.example:8080/@ada postgres://app:${PASSWORD}@db",
    '{"api_key": "api-key-1", "password": "password-1"}',
    'GRANT_REFRESH_TOKEN = "refresh_token"; proxy = "socks5://<user>:<password>@proxy-host"',
    '{"mapping": {"api_key": "#/$defs/ApiKeyAuth"}, "oneOf": [{"$ref": "#/$defs/ApiKeyAuth"}]}',
    '{"api_key": ["string", "null"], "password": "#/components/schemas/Password"}',
    "client_secret=/run/secrets/a1b2c3d4e5f6a7 PRIVATE_KEY=~/.ssh/id_ed25519 api_key=./keys/dev.pem secret: .env",
    'DB_PASSWORD=os.getenv("A") DB_PASSWORD=$(cat f) DB_PASSWORD=${A}&&run DB_PASSWORD=Secrets.get(a) password=env[a]',
    'url = "?api_key="+someLongVariable2Name+"&a"; the secret v1alpha2.Secret; postgres://db:5432/a?user=b@c',
    'f"host={host} user={user} password={password}"; "%s:%s@tcp(%s)/a"; http://a.example:b/@c',
    "https://a.example/commit/" + "a1" * 20,
    "-----BEGIN PRIVATE " + "KEY-----\n...\n-----END PRIVATE KEY-----",
]


def escaped(text, depth):
    for _ in range(depth):
        text = json.dumps({"text": text})
    return text


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:12])
def test_a_vendors_token_is_removed_after_anything_that_ends_a_word(token):
    for before in ("", " ", "\t", "\n", "\r", "\f", "=", '"', "\u00a0", "\u201c", "\x1b[0m", "%20", " _"):
        for depth in range(3):
            assert redacted(escaped(f"{before}{token}\n.", depth)) == escaped(f"{before}{REMOVED}\n.", depth)


@pytest.mark.parametrize("depth", range(3))
@pytest.mark.parametrize("setting", SETTINGS)
def test_a_value_is_removed_by_what_surrounds_it(setting, depth):
    written, expected = (escaped(setting.replace("§", value), depth) for value in (PASSWORD, REMOVED))
    assert redacted(written) == expected
    assert redacted(expected) == expected


@pytest.mark.parametrize("depth", range(3))
@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_kept(text, depth):
    assert redacted(escaped(text, depth)) == escaped(text, depth)


def test_an_image_is_kept():
    noise = random.Random(1).randbytes(1_000_000)
    body = json.dumps([base64.b64encode(noise).decode(), base64.urlsafe_b64encode(noise).decode()])
    assert redacted(body) == body


@pytest.mark.parametrize("depth", range(3))
def test_a_private_key_is_removed_whole_or_cut_short(depth):
    assert redacted(escaped(PEM, depth)) == escaped(PEM.replace(PEM_LINES, REMOVED), depth)
    assert NOISE not in redacted(escaped(PEM[:90], depth))


def test_a_key_in_an_mcp_servers_address_is_removed():
    assert redacted(f'"https://a.example/s/{NOISE}/mcp"') == '"https://a.example/s/REMOVED/mcp"'


@pytest.mark.parametrize("password", ['a"b\\c/d', "pässwörd 😀", "postgres", "p@ss;w0rd'"])
@pytest.mark.parametrize("depth", range(3))
def test_a_password_may_hold_anything(password, depth):
    written, expected = (escaped(json.dumps({"password": each, "a": "b"}), depth) for each in (password, REMOVED))
    assert redacted(written) == expected


@pytest.mark.parametrize(
    ("setting", "secret"),
    [
        *(
            (setting, start + NOISE)
            for setting in ("aws_secret_access_key = §", "export CLIENT_SECRET=§", 'CLIENT_SECRET="§"')
            for start in "/+.~"
        ),
        *(("DB_PASSWORD=§ next", f"Ab1x{mark}yz9") for mark in "&([{<>)"),
        ("host=db user=app password=§ dbname=shop", "Horsebattery12"),
        ("password=§ host=db", "horsebattery"),
        ("postgres://app:§@db/shop", "ab/cd/e1"),
    ],
)
@pytest.mark.parametrize("depth", range(3))
def test_a_secret_that_reads_like_a_path_or_code_is_removed(setting, secret, depth):
    written, expected = (escaped(setting.replace("§", value), depth) for value in (secret, REMOVED))
    assert redacted(written) == expected


def test_a_repeat_in_a_number_leaves_a_number():
    body = '{"text": "DB_PASSWORD=12345678 or 12345678", "seed": 12345678, "list": [-0.123456780]}'
    assert json.loads(redacted(body)) == {
        "text": "DB_PASSWORD=REMOVED or REMOVED",
        "seed": 99999999,
        "list": [-0.99999999],
    }


def test_a_password_that_is_a_word_stays_where_it_is_a_word():
    assert redacted("postgres://postgres:postgres@db/postgres") == "postgres://postgres:REMOVED@db/postgres"


@pytest.mark.parametrize(
    "spelling", ["ab/cd+ef=12345", r"ab\/cd\u002Bef\u003d12345", r"ab\\\/cd+ef=12345", "ab%2Fcd%2Bef%3D12345"]
)
def test_a_repeat_is_removed_however_it_is_spelled(spelling):
    assert redacted(f'["{spelling}", {{"api_key": "ab/cd+ef=12345"}}]') == '["REMOVED", {"api_key": "REMOVED"}]'


def test_the_list_gives_kind_and_place_and_never_the_value():
    redaction = Redaction()
    body = {"a/b": [1, "x,]", {"client_secret": PASSWORD}], GITHUB: {"text": f'"{PASSWORD}'}}
    redaction.body(json.dumps(body).encode(), "the body")
    assert describe_removals(redaction.removals) == (
        "Removed the value of `client_secret` in the body at /a~1b/2/client_secret; "
        f"a GitHub token in the body at /{'*' * 40}; a repeat of a credential in the body at /{'*' * 40}/text."
    )
    assert PASSWORD not in repr(redaction)


def test_slices_hide_nothing():
    tail = json.dumps(f'\t{GITHUB} "password": "{PASSWORD}" \t{PASSWORD}')
    expected = json.dumps('\tREMOVED "password": "REMOVED" \tREMOVED')
    for length in range(SLICE_BYTES - len(tail), SLICE_BYTES + 1):
        assert redacted(" " * length + tail) == " " * length + expected


@pytest.mark.parametrize("dialect", wire.DIALECTS)
@pytest.mark.parametrize("size", [1, 5, 38])
@pytest.mark.parametrize("key", [GITHUB, "open-sesame-4711"])
@pytest.mark.parametrize("keeps_length", [False, True])
def test_a_key_split_over_deltas_is_removed(dialect, size, key, keeps_length):
    arguments = [{"a": key}, {"password": PASSWORD}]
    calls = [wire.Call(f"c{n}", "save", pieces(json.dumps(each), size)) for n, each in enumerate(arguments)]
    redaction = Redaction(keeps_length=keeps_length)
    redaction.learn(["open-sesame-4711"])
    body = redaction.body(b"".join(wire.stream(dialect, pieces(f"Use\t{key} now.", size), calls)), "", is_reply=True)
    reply = wire.decode(dialect, body)
    mark, password_mark = ("*" * len(each) if keeps_length else REMOVED for each in (key, PASSWORD))
    assert (reply.text, wire.codes(reply)) == (f"Use\t{mark} now.", [])
    assert [call.arguments for call in reply.tool_calls] == [{"a": mark}, {"password": password_mark}]


WORDS = st.sampled_from([*"\"'\\\n:=;,{}[] ", "password", "auth", "key", "://", "@", "Pwd", PASSWORD, GITHUB, PEM])
TEXTS = st.lists(WORDS, max_size=8).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.recursive(TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=8), st.booleans())
def test_json_is_still_json(value, is_indented):
    written = json.dumps(value, indent=1 if is_indented else None)
    assert type(json.loads(redacted(written))) is type(value)
    assert len(Redaction(keeps_length=True).text(written, "")) == len(written)
