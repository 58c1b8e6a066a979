"""Decides what to answer: a pure function of the request and the trial number."""

import re

from playground.simulator.arguments.builder import make_arguments
from playground.simulator.arguments.mentions import Mentions, words
from playground.simulator.arguments.mistakes import make_wrong_arguments
from playground.simulator.scenarios import SCENARIOS
from translators.json_schema.keywords import all_schemas
from translators.registry import DIALECTS, simulation_of
from translators.simulation.answer import FAILURE_MESSAGE, Answer, Block, Call, Prose, Thought, compact_json
from translators.simulation.prompt import OfferedTool, Prompt, ProviderError
from translators.simulation.signatures import digest
from translators.specification import Dialect
from translators.values import JsonObject

_MAX_PARALLEL_CALLS = 4
_QUOTED_CHARACTERS = 400
_RATE_LIMIT_WAIT_S = 5
# The scenarios that only some dialects play, and what those have.
_NEEDED_FEATURES = {
    "legacy-function-call": "has the function_call field",
    "reused-index": "joins the fragments of parallel calls by an index that hosts get wrong",
}
_ASKS_FOR_NATIVE_CALLS = re.compile(
    r"\bnative(ly)?\b|\b(never|not|don['’]t|no|avoid)\b[^.\n]{0,80}\b(xml|markup|tags?|(as|in|into)( \w+)? text)\b",
    re.IGNORECASE,
)
# Steps of the golden ratio spread evenly, so that even a short series of trials shows the true mix.
_GOLDEN_STEP = 618_034
_MILLION = 1_000_000


def plan_answer(dialect: Dialect, prompt: Prompt, *, trial: int, input_tokens: int) -> Answer:
    """Return the answer, or raise the `ProviderError` that the scenario calls for."""
    _check_playable(dialect, prompt)
    scenario = _flaky_outcome(dialect, prompt, trial) if prompt.model == "flaky" else prompt.model
    if scenario == "rate-limit":
        wait_s = 1 if prompt.model == "flaky" else _RATE_LIMIT_WAIT_S
        raise ProviderError(f"Simulated rate limit. Please try again in {wait_s}s.", status=429, retry_after_s=wait_s)
    if scenario == "vague-refusal" and any(map(_has_refused_keyword, prompt.tools)):
        raise ProviderError("Request contains an invalid argument.")
    if scenario == "error-mid-stream" and not prompt.stream:
        raise ProviderError(FAILURE_MESSAGE, status=500)
    reply_id = "sim" + digest(dialect.id, prompt, trial).hex()[:12]
    blocks = _blocks(scenario, prompt, reply_id)
    answer = Answer(
        id=reply_id,
        model=prompt.model,
        blocks=tuple(blocks),
        ending="calls" if isinstance(blocks[-1], Call) else "end",
        input_tokens=input_tokens,
        wants_usage=prompt.wants_usage,
        legacy_call=prompt.legacy_functions or scenario == "legacy-function-call",
        reuses_index=scenario == "reused-index",
    )
    if scenario == "error-mid-stream":
        return answer.within(prompt.max_tokens).cut_midway("error")
    if scenario == "cut-off-arguments" and answer.calls:
        answer = answer.cut_midway("length")
    return answer.within(prompt.max_tokens)


def _check_playable(dialect: Dialect, prompt: Prompt) -> None:
    if prompt.model not in SCENARIOS:
        known = ", ".join(SCENARIOS)
        raise ProviderError(
            f"The model `{prompt.model}` does not exist. The simulator's models are scenarios: {known}.", status=404
        )
    simulation = simulation_of(dialect)
    reason = simulation.cannot_play.get(prompt.model)
    if prompt.model in _NEEDED_FEATURES and prompt.model not in simulation.also_plays:
        players = [each.id for each in DIALECTS.values() if prompt.model in simulation_of(each).also_plays]
        reason = f"only {' or '.join(players)} {_NEEDED_FEATURES[prompt.model]}"
    elif prompt.model == "reused-index" and not prompt.stream:
        reason = "calls have an index only in a stream, and streaming is off"
    if reason:
        raise ProviderError(f"The simulator cannot play {prompt.model} in {dialect.id}: {reason}.")


def _has_refused_keyword(tool: OfferedTool) -> bool:
    return any("multipleOf" in schema for schema, _ in all_schemas(tool.schema))


def _flaky_outcome(dialect: Dialect, prompt: Prompt, trial: int) -> str:
    # Instructions stay out of the seed, so that rewording them changes the leaks and no other trial.
    start = int.from_bytes(digest(dialect.id, prompt.message, [tool.name for tool in prompt.tools])[:4])
    roll = (start + trial * _GOLDEN_STEP) % _MILLION / _MILLION
    if roll < 0.2:
        guidance = [*prompt.instructions, *(tool.description for tool in prompt.tools)]
        return "single-call" if any(map(_ASKS_FOR_NATIVE_CALLS.search, guidance)) else "leaked-xml"
    if roll < 0.3:
        return "wrong-arguments"
    return "rate-limit" if roll < 0.35 else "single-call"


def _blocks(scenario: str, prompt: Prompt, reply_id: str) -> list[Block]:
    tools = [tool for tool in prompt.tools if prompt.allowed_tools is None or tool.name in prompt.allowed_tools]
    if not tools or (prompt.results and not prompt.must_call):
        thoughts = [Thought("Simulated reasoning: no call is due, so I will answer in text.")]
        return [*(thoughts if scenario == "reasoning" else []), Prose(_final_text(prompt))]
    mentions = Mentions(prompt.message)
    tools.sort(key=lambda tool: -_relevance(tool, mentions))
    planned = _plan_calls(scenario, prompt, tools, mentions)
    calls = [
        Call(f"{reply_id}{index}", name, arguments, compact_json(arguments))
        for index, (name, arguments) in enumerate(planned)
    ]
    name = calls[0].name
    match scenario:
        case "text-then-call" | "error-mid-stream":
            return [Prose(f"Simulated reply: I will call {name} for that."), *calls]
        case "reasoning":
            return [Thought(f"Simulated reasoning: of the tools on offer, {name} fits the message best."), *calls]
        case "leaked-xml":
            return [Prose(f"Simulated reply: I will call {name}.\n\n{_as_xml(calls[0])}")]
        case "bare-tag":
            return [Prose(f"Simulated reply: I will call {name}.\n\n<xai:function_call>")]
    return list(calls)


def _plan_calls(
    scenario: str, prompt: Prompt, tools: list[OfferedTool], mentions: Mentions
) -> list[tuple[str, JsonObject]]:
    best = tools[0]
    if scenario == "wrong-arguments":
        if (wrong := make_wrong_arguments(best.schema, mentions)) is not None:
            return [(best.name, wrong)]
        if prompt.model == scenario:
            raise ProviderError(
                f"The simulator cannot play {scenario}: the schema of {best.name} has no rule to break."
            )
    calls = [(best.name, make_arguments(best.schema, mentions)[0])]
    if scenario not in ("parallel-calls", "reused-index") or not prompt.parallel or prompt.legacy_functions:
        return calls
    for turn in range(1, min(len(mentions.values["name"]), _MAX_PARALLEL_CALLS)):
        if (call := (best.name, make_arguments(best.schema, mentions, turn)[0])) not in calls:
            calls.append(call)
    if len(calls) == 1:
        other = tools[1] if len(tools) > 1 and _relevance(tools[1], mentions) else best
        calls.append((other.name, make_arguments(other.schema, mentions, turn=int(other is best))[0]))
    return calls


def _relevance(tool: OfferedTool, mentions: Mentions) -> int:
    return 3 * len(mentions.words.intersection(words(tool.name))) + len(
        mentions.words.intersection(words(tool.description))
    )


def _final_text(prompt: Prompt) -> str:
    if not prompt.results:
        return "Simulated reply: this request lets me call no tool, and a simulator has no answers of its own."
    quotes = (
        f"{name} returned {text[:_QUOTED_CHARACTERS] or 'nothing'}{'…' if len(text) > _QUOTED_CHARACTERS else ''}"
        for name, text in prompt.results
    )
    return f"Simulated answer: {'; '.join(quotes)}"


def _as_xml(call: Call) -> str:
    parameters = "".join(
        f'<xai:parameter name="{name}">{value if isinstance(value, str) else compact_json(value)}</xai:parameter>\n'
        for name, value in call.arguments.items()
    )
    return f'<xai:function_call name="{call.name}">\n{parameters}</xai:function_call>'
