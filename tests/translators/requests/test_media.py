import base64
import itertools
import json
import lzma
from urllib.parse import urlsplit

import pytest
from pydantic import ValidationError

from tests.simulator.exchanges import respond
from tests.support.dialects import WITH_SDK
from tests.support.files import PDF, SVG, WAV, png
from tests.translators.requests.samples import RECORDINGS, call, chat, codes, one_call, result, said
from tests.translators.requests.sdk_types import sdk_problems
from translators import DIALECTS, Conversation, Media, Target, check_request, encode_request, parse_request
from translators.pointers import join_pointer
from translators.redaction import Redaction
from translators.requests import parse_target

IMAGE = Media.of(png(), name="tide.png")
DOCUMENT = Media.of(PDF, name="tables 2026.pdf")
FILES = [
    IMAGE,
    DOCUMENT,
    Media.of(WAV, "audio/wav"),
    Media.of(SVG, "image/svg+xml"),
    Media.of("Marée haute à midi, et basse à six heures.".encode(), "text/plain", "note.txt"),
    Media.of(b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom", "video/mp4"),
    Media.of(b"PK\x03\x04 and the rest of an archive", "application/zip"),
    Media(media_type="image/*", url="https://example.com/tide"),
    Media(media_type="application/pdf", url="https://example.com/tables.pdf"),
    Media(media_type="image/png", file_id="file-abc", provider="openai"),
    Media(media_type="image/png", data="not Base64, by a long way!"),
]
MODELS = {"bedrock-converse": "anthropic.claude-sonnet-4-5", "gemini": "gemini-3-flash"}
TAKE_IMAGES_IN_RESULTS = {"openai-responses", "anthropic", "gemini", "gemini-interactions", "bedrock-converse"}
TRAFFIC = RECORDINGS.parent / "traffic" / "exchanges.jsonl.xz"
every_dialect = pytest.mark.parametrize("dialect", DIALECTS)


def target_for(dialect, **fields):
    return Target(dialect, model=MODELS.get(dialect, "m"), **fields)


def in_message(*media):
    return chat(said("user", "What is this?", *media))


def in_result(*media, **fields):
    return one_call(call("a1"), result("a1", media=media, **fields))


def files_in(conversation):
    """Each with the role of its message."""
    return [
        (message.role, media)
        for message in conversation.messages
        for part in message.parts
        for media in ([part] if part.type == "media" else getattr(part, "media", ()))
    ]


def said_in(conversation):
    parts = [part for message in conversation.messages for part in message.parts]
    return json.dumps(
        [getattr(part, "text", None) or getattr(part, "content", "") for part in parts if part.type != "media"]
    )


def media_codes(sent):
    return [code for code in codes(sent.findings) if code.startswith("media-") or code == "block-refused"]


@every_dialect
@pytest.mark.parametrize("place", [in_message, in_result])
def test_a_file_arrives_whole_or_a_finding_says_why_and_base64_is_never_text(dialect, place):
    target = target_for(dialect)
    for media in FILES:
        conversation = place(media)
        sent = encode_request(conversation, target)
        arrived = parse_request(sent.body, target)
        places = [(role, each.source) for role, each in files_in(arrived)]
        is_in_place = places == [(files_in(conversation)[0][0], media.source)]
        assert is_in_place != bool(media_codes(sent)), media.label
        assert not media.data or media.data not in said_in(arrived)
        assert [each for each in check_request(sent.body, target) if each.severity != "info"] == []
        assert dialect not in WITH_SDK or sdk_problems(dialect, sent.body) == [], media.label
        assert encode_request(arrived, target).body == sent.body


@every_dialect
def test_the_simulator_takes_every_file(dialect):
    conversation = in_result(*FILES).model_copy(
        update={"messages": (*in_message(*FILES).messages, *in_result(*FILES).messages[1:])}
    )
    response = respond(conversation, Target(dialect, model="single-call", stream=False))
    assert response.status_code == 200, response.text
    assert "at noon" in response.text
    assert IMAGE.data not in response.text


@pytest.mark.parametrize(("source", "dialect"), list(itertools.product(DIALECTS, repeat=2)))
def test_an_image_crosses_between_any_two_dialects(source, dialect):
    home, target = target_for(source), target_for(dialect)
    parsed = parse_request(encode_request(in_result(IMAGE), home).body, home)
    ((role, media),) = files_in(parse_request(encode_request(parsed, target).body, target))
    assert (media.media_type, media.content()) == ("image/png", png())
    assert role == ("tool" if {source, dialect} <= TAKE_IMAGES_IN_RESULTS else "user")
    assert parsed.model_dump_json().count(IMAGE.data) == 1


def test_moved_images_follow_all_results_of_their_turn():
    conversation = chat(
        said("user", "When?"),
        said("assistant", call("a1"), call("b2")),
        said("tool", result("a1", {"hour": 12}, media=(IMAGE,)), result("b2", "", is_error=True, media=(IMAGE,))),
    )
    sent = encode_request(conversation, Target("openai-chat"))
    note = "(tide.png (image/png) follows in the next user message.)"
    moved = [
        {"type": "text", "text": "From the result of get_tide:"},
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{IMAGE.data}"}},
    ]
    assert sent.body["messages"][2:] == [
        {"role": "tool", "tool_call_id": "a1", "content": f'{{"hour": 12}}\n{note}'},
        {"role": "tool", "tool_call_id": "b2", "content": f"Error: {note}"},
        {"role": "user", "content": moved * 2},
    ]
    assert [each.pointer for each in sent.findings if each.code == "media-moved"] == [
        join_pointer("/messages/2/parts", position, "media", 0) for position in (0, 1)
    ]


def test_mistral_gets_its_own_block_for_a_pdf():
    sent = encode_request(in_result(DOCUMENT), Target("openai-chat", "mistral", "mistral-large-4"))
    assert sent.body["messages"][-1]["content"][1]["type"] == "document_url"
    at_openai = encode_request(parse_request(sent.body, Target("openai-chat", "mistral")), Target("openai-chat"))
    assert at_openai.body["messages"][-1]["content"][1]["file"]["filename"] == DOCUMENT.name


@pytest.mark.parametrize(
    "target",
    [
        Target("gemini", model="gemini-2.5-flash"),
        Target("bedrock-converse", model="meta.llama4"),
        Target("openai-chat", legacy_functions=True),
    ],
)
def test_an_image_is_moved_for_a_model_that_reads_none_in_a_result(target):
    sent = encode_request(in_result(IMAGE), target)
    assert media_codes(sent) == ["media-moved"]
    assert [role for role, _ in files_in(parse_request(sent.body, target))] == ["user"]


def test_a_model_that_takes_only_text_gets_no_base64():
    sent = encode_request(in_result(IMAGE), Target("openai-chat", "deepseek", "deepseek-chat"))
    assert IMAGE.data.encode() not in sent.content
    assert "block-refused" in codes(sent.findings)


@every_dialect
def test_redaction_leaves_an_image_alone(dialect):
    content = encode_request(in_result(Media.of(png(120, 120))), target_for(dialect)).content
    assert Redaction().body(content, "the request") == content


def test_a_file_id_goes_only_to_its_provider():
    body = {"input": [{"role": "user", "content": [{"type": "input_file", "file_id": "file-abc"}]}]}
    conversation = parse_request(body, Target("openai-responses"))
    at_home = encode_request(conversation, Target("openai-chat"))
    assert at_home.body["messages"][0]["content"] == [{"type": "file", "file": {"file_id": "file-abc"}}]
    for target in (Target("anthropic"), Target("openai-responses", "xai")):
        sent = encode_request(conversation, target)
        assert (b"file-abc" in sent.content, media_codes(sent)) == (False, ["media-dropped"])


def test_bedrocks_documents_have_distinct_plain_names_and_a_text():
    sent = encode_request(chat(said("user", DOCUMENT, DOCUMENT)), target_for("bedrock-converse"))
    *documents, text = sent.body["messages"][0]["content"]
    assert [each["document"]["name"] for each in documents] == ["tables 2026 pdf (1)", "tables 2026 pdf (2)"]
    assert text["text"]
    assert "text-added" in codes(sent.findings)


def test_a_wrong_type_and_googles_alphabet_are_corrected():
    media = Media(media_type="image/jpeg", data=base64.urlsafe_b64encode(png()).decode().rstrip("="))
    sent = encode_request(in_message(media), Target("anthropic"))
    assert sent.body["messages"][0]["content"][1]["source"] == {
        "type": "base64",
        "media_type": "image/png",
        "data": IMAGE.data,
    }
    assert media_codes(sent) == ["media-rewritten"]


BLOCK = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": IMAGE.data}}


def claude_history(*blocks):
    body = encode_request(in_result(), Target("anthropic")).body
    body["messages"][-1]["content"][0]["content"] = list(blocks)
    return body


def test_a_results_own_order_and_options_stay_at_home_and_are_reported_elsewhere():
    body = claude_history(BLOCK | {"cache_control": {"type": "ephemeral"}}, {"type": "text", "text": "after"})
    conversation = parse_request(body, Target("anthropic"))
    assert encode_request(conversation, Target("anthropic")).body == body
    findings = encode_request(conversation, Target("openai-responses")).findings
    assert codes(findings) == ["media-rewritten", "result-rewritten"]
    assert findings[0].message.endswith("is sent without `cache_control`.")


def test_editing_a_results_text_keeps_its_files():
    parsed = parse_request(claude_history(BLOCK, {"type": "text", "text": "after"}), Target("anthropic"))
    last = parsed.messages[-1]
    edited = last.model_copy(update={"parts": (last.parts[0].with_content("new"),)})
    sent = encode_request(chat(*parsed.messages[:-1], edited), Target("anthropic"))
    assert sent.body["messages"][-1]["content"][0]["content"] == [{"type": "text", "text": "new"}, BLOCK]


def test_an_mcp_block_that_an_app_passed_on_is_sent_as_an_image_unless_as_authored():
    body = claude_history({"type": "image", "data": IMAGE.data, "mimeType": "image/png"})
    conversation = parse_request(body, Target("anthropic"))
    sent = encode_request(conversation, Target("anthropic", model="claude-sonnet-4-5"))
    assert (sent.body["messages"], media_codes(sent)) == (claude_history(BLOCK)["messages"], ["media-rewritten"])
    assert encode_request(conversation, Target("anthropic", as_authored=True)).body["messages"] == body["messages"]


def test_a_list_that_is_mended_into_text_loses_its_base64():
    conversation = parse_request(claude_history({"rows": 3}, BLOCK), Target("anthropic"))
    sent = encode_request(conversation, Target("anthropic", model="claude-sonnet-4-5"))
    assert IMAGE.data.encode() not in sent.content
    assert "untyped-block" in codes(sent.findings)


def test_a_conversation_that_was_stored_with_wire_blocks_encodes_as_it_did():
    issuer = {"dialect": "anthropic", "provider": "anthropic", "model": ""}
    stored = in_result().model_dump(mode="json")
    first, _, last = stored["messages"]
    assert "media" not in last["parts"][0]
    first |= {"issuer": issuer, "parts": [{"type": "native", "kind": "image", "opaque": BLOCK}]}
    last["issuer"], last["parts"][0]["opaque"] = issuer, {"content": [BLOCK]}
    conversation = Conversation.model_validate(stored)
    first, _, last = encode_request(conversation, Target("anthropic")).body["messages"]
    assert first["content"] == last["content"][0]["content"] == [BLOCK]
    assert codes(encode_request(conversation, Target("openai-chat")).findings) == ["part-dropped"] * 2


@pytest.mark.parametrize("sources", [{}, {"data": "AA==", "url": "https://example.com"}])
def test_a_file_has_one_source(sources):
    with pytest.raises(ValidationError, match="exactly one"):
        Media(media_type="image/png", **sources)


@pytest.mark.skipif(not TRAFFIC.exists(), reason="../shared/traffic is not beside the checkout")
def test_every_recorded_file_goes_home_unchanged_and_passes_other_sdks():
    count = 0
    for line in lzma.decompress(TRAFFIC.read_bytes()).splitlines():
        if not any(word in line for word in (b"image", b"document", b"_file", b"mime", b"input_audio")):
            continue
        exchange = json.loads(line)
        body, home = (
            json.loads(exchange["request"]),
            Target(exchange["dialect"], exchange["provider"], exchange["model"]),
        )
        if exchange["status"] != 200 or not (files := files_in(parsed := parse_request(body, home))):
            continue
        count += 1
        again = encode_request(parsed, parse_target(body, home, urlsplit(exchange["url"]).path))
        assert files_in(parse_request(again.body, home)) == files, exchange["source"]
        bare = chat(*(each for each in parsed.messages if each.role != "system"))
        # Two of the other dialects each, in turn, keep this quick.
        for dialect in {WITH_SDK[(count + step) % len(WITH_SDK)] for step in (0, 3)} - {home.dialect}:
            sent = encode_request(bare, target := target_for(dialect))
            assert sdk_problems(dialect, sent.body) == [], (exchange["source"], dialect)
            assert len(files_in(parse_request(sent.body, target))) == len(files) or media_codes(sent)
    assert count > 150
