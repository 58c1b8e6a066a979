"""The simulator's model names. Each one plays a scenario."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Scenario:
    id: str
    description: str


SCENARIOS: Mapping[str, Scenario] = {
    scenario.id: scenario
    for scenario in (
        Scenario("single-call", "Calls the tool that the message is about."),
        Scenario("parallel-calls", "Makes several calls in one reply."),
        Scenario("text-then-call", "Writes a sentence, then calls a tool."),
        Scenario(
            "reasoning", "Reasons, then calls a tool. The reasoning is signed or encrypted if the API supports that."
        ),
        Scenario("cut-off-arguments", "Hits the token limit in the middle of a call's arguments."),
        Scenario("error-mid-stream", "Answers HTTP 200 and starts a call, then sends an error."),
        Scenario("rate-limit", "Answers HTTP 429 (rate limit) with a Retry-After header."),
        Scenario("leaked-xml", "Writes its call into the text as XML instead of making a real tool call."),
        Scenario("bare-tag", "Writes the opening tag of a call into the text, then stops."),
        Scenario("legacy-function-call", "Answers with the deprecated function_call field, which has no id."),
        Scenario("reused-index", "Streams parallel calls that all claim index 0."),
        Scenario("wrong-arguments", "Calls a tool with arguments that break a rule of its schema."),
        Scenario(
            "flaky",
            "Is usually right, but over many tries writes some calls as text, picks wrong values and hits rate limits.",
        ),
        Scenario(
            "vague-refusal", "Refuses any tool whose schema has multipleOf, with an HTTP 400 that does not say why."
        ),
    )
}
