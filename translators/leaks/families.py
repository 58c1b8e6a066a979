"""The markup of each model family. A new family is one row."""

from dataclasses import dataclass
from functools import partial

from translators.leaks import google, grammars
from translators.leaks.harmony import harmony, stripped_harmony
from translators.leaks.source import Grammar
from translators.leaks.tags import MINIMAX_PREFIX, Tags, json_or_key_tags


@dataclass(frozen=True)
class Markup:
    family: str
    opener: str
    closers: tuple[str, ...] = ()
    # Reads what follows the opener. Without one, the opener only wraps other rows.
    grammar: Grammar | None = None
    # Another row's opener may follow, as well as what the grammar reads.
    wraps: bool = False
    # The grammar may read further calls, with no marker between them.
    repeats: bool = False
    # The opener is what is left when a host strips the tokens. Prose may hold it too, so its place decides.
    is_stripped: bool = False


def _invoke(family: str, prefix: str, tag: str = "invoke") -> Markup:
    """`<invoke name="add"><parameter name="a">`, under some namespace. Models often drop it from the parameters."""
    names = dict.fromkeys((f"{prefix}parameter", "parameter", "argument"))
    # Grok often garbles the end of its closing tag.
    closers = tuple(f"</{prefix}{tag}{end}" for end in (">", '">', " >"))
    openers = tuple(f"<{name} " for name in names)
    tags = Tags(openers, tuple(f"</{name}>" for name in names), closers, is_plain_word=not prefix)
    return Markup(family, f"<{prefix}{tag}" + ("" if prefix else " "), closers, tags)


def _element(family: str, tag: str, grammar: Grammar | None = None, *, repeats: bool = False) -> Markup:
    return Markup(family, f"<{tag}>", (f"</{tag}>",), grammar, wraps=True, repeats=repeats)


def _stripped(family: str, grammar: Grammar, *openers: str) -> list[Markup]:
    return [Markup(family, opener, (), grammar, is_stripped=True) for opener in openers]


_QWEN_TAGS = Tags(
    ("<parameter=",), ("</parameter>",), ("</function>", "</tool_call>"), pads_values=True, json_family="Llama"
)
# Hosts change the bars of DeepSeek's token, and one model puts a space after it.
_DSML_PREFIXES = ("｜DSML｜", "｜DSML｜ ", "｜｜DSML｜｜", "|DSML|")
_DSML_WRAPPERS = ("tool_calls", "function_calls", "calls")
_KIMI_TAGS = Tags(("<|open|>argument ",), ("<|close|>argument<|sep|>",), ("<|close|>call<|sep|>",), tag_end="<|sep|>")
_HARMONY_HEADS = [
    f"{role}{channel} to="
    for role in ("", "assistant", "assistant ", "assistant\n")
    for channel in ("commentary", "analysis")
]
_CALL = partial(google.stripped_call, "")
_STATEMENT = partial(google.python_statement, "")

MARKUPS = (
    _invoke("xAI", "xai:", "function_call"),
    _invoke("xAI", "", "function_call"),
    _element("Hermes", "tool_call", json_or_key_tags),
    _invoke("Hermes", "", "tool_call"),
    _element("Hermes", "tool_calls", grammars.json_envelope, repeats=True),
    _element("Hermes", "function_call", grammars.json_envelope),
    _element("Hermes", "tool_use", json_or_key_tags),
    _element("Hermes", "tools", grammars.untagged),
    _element("LongCat", "longcat_tool_call", json_or_key_tags),
    _element("Nemotron", "TOOLCALL", grammars.json_envelope),
    Markup("Granite", "<|tool_call|>", (), grammars.json_envelope),
    Markup("InternLM", "<|action_start|><|plugin|>", ("<|action_end|>",), grammars.json_envelope),
    Markup("Solar", "<|tool_call:begin|>", ("<|tool_call:end|>",), grammars.solar),
    Markup("Step", "<｜tool_calls_begin｜>", ("<｜tool_calls_end｜>",)),
    Markup("Step", "<｜tool_call_begin｜>function<｜tool_sep｜>", ("<｜tool_call_end｜>",)),
    _invoke("Step", "steptml:"),
    Markup("Qwen-Coder", "<function=", ("</function>",), _QWEN_TAGS),
    _element("Seed-OSS", "seed:tool_call"),
    Markup("Mistral", "[TOOL_CALLS]", (), grammars.name_then_json("[ARGS]")),
    Markup("Llama", "<|python_tag|>", ("<|eom_id|>", "<|eot_id|>"), grammars.python_or_json, repeats=True),
    Markup("Llama", "<|python_start|>", ("<|python_end|>",), grammars.python_calls),
    Markup("DeepSeek", "<｜tool▁calls▁begin｜>", ("<｜tool▁calls▁end｜>",)),
    Markup("DeepSeek", "<｜tool▁call▁begin｜>", ("<｜tool▁call▁end｜>",), grammars.deepseek),
    *(_element("DeepSeek DSML", prefix + tag) for prefix in _DSML_PREFIXES for tag in _DSML_WRAPPERS),
    *(_invoke("DeepSeek DSML", prefix) for prefix in _DSML_PREFIXES),
    Markup("Kimi", "<|tool_calls_section_begin|>", ("<|tool_calls_section_end|>",)),
    Markup(
        "Kimi", "<|tool_call_begin|>", ("<|tool_call_end|>",), grammars.name_then_json("<|tool_call_argument_begin|>")
    ),
    Markup("Kimi", "<|open|>tools<|sep|>", ("<|close|>tools<|sep|>",)),
    Markup("Kimi", "<|open|>call ", _KIMI_TAGS.closers, _KIMI_TAGS),
    Markup("Harmony", "<|start|>", ("<|call|>",), harmony),
    Markup("Harmony", "<|channel|>", ("<|call|>",), harmony),
    *_stripped("Harmony", stripped_harmony, "to=", "assistant to=", *_HARMONY_HEADS),
    _invoke("invoke", ""),
    _element("invoke", "antml:function_calls"),
    _invoke("invoke", "antml:"),
    _element("MiniMax", "minimax:tool_call"),
    Markup("MiniMax", MINIMAX_PREFIX),
    _element("Muse", "atem:function_calls"),
    _invoke("Muse", "atem:"),
    Markup("Gemma", "<|tool_call>", ("<tool_call|>", "<turn|>", "<|tool_response>"), google.gemma),
    Markup("Gemma", "<call>", ("</call>",), _CALL),
    *_stripped("Gemma", _CALL, "call:", "_call:"),
    Markup("Gemini", "<call:", (), google.call_tag),
    Markup("Gemini", "<ctrl42>", ("<ctrl43>",), google.control_token),
    Markup("Gemini", "<tool_code>", ("</tool_code>",), _STATEMENT, wraps=True),
    *_stripped("Gemini", _CALL, "startcall:", "declaration:"),
    *_stripped("Gemini", partial(google.stripped_call, "default_api:"), "default_api:"),
    *_stripped("Gemini", _STATEMENT, "tool_code"),
    *_stripped("Gemini", partial(google.python_statement, "default_api."), "default_api."),
    *_stripped("Gemini", partial(google.python_statement, "print(default_api."), "print(default_api."),
    Markup("FunctionGemma", "<start_function_call>", ("<end_function_call>",), google.gemma),
    Markup("Cohere", "<|START_ACTION|>", ("<|END_ACTION|>",), grammars.json_envelope),
    Markup("LFM2", "<|tool_call_start|>", ("<|tool_call_end|>",), grammars.python_calls),
    _element("OLMo", "function_calls", grammars.python_or_json, repeats=True),
    Markup("Phi", "functools[", (), grammars.open_json_list),
    Markup("LM Studio", "[TOOL_REQUEST]", ("[END_TOOL_REQUEST]",), grammars.json_envelope),
)
UNTAGGED = Markup("Llama", "", ("<|eom_id|>", "<|eot_id|>"), grammars.untagged)

BY_OPENER = {markup.opener: markup for markup in MARKUPS}
OPENERS = tuple(BY_OPENER)
STRIPPED_OPENERS = tuple(markup.opener for markup in MARKUPS if markup.is_stripped)
TOKEN_OPENERS = tuple(markup.opener for markup in MARKUPS if not markup.is_stripped)
# Harmony's role follows straight on the last character of the message before it.
GLUED_OPENERS = tuple(opener for opener in STRIPPED_OPENERS if opener.startswith("assistant"))
CLOSERS = tuple(dict.fromkeys(closer for markup in MARKUPS for closer in markup.closers))
# These also end things that are not calls, so alone they are no sign of one.
_COMMON_CLOSERS = (
    "</function>", "</tools>", "</call>", "</tool_code>", "<ctrl43>", "<|eom_id|>", "<|eot_id|>", "<turn|>",
    "<|tool_response>",
)  # fmt: skip
TELLING_CLOSERS = tuple(closer for closer in CLOSERS if closer not in _COMMON_CLOSERS)
# What is left of a call when the host has eaten its opener.
INNER_MARKERS = (
    "<xai:parameter",
    "</xai:parameter>",
    "<parameter=",
    "<arg_key>",
    "</arg_value>",
    "<｜DSML｜parameter",
    "</｜DSML｜parameter>",
    "<｜tool▁sep｜>",
    "<|tool_call_argument_begin|>",
)
