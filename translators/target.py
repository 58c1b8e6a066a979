"""Where a request goes, and with which settings."""

from dataclasses import field

from pydantic.dataclasses import dataclass

from translators.values import JsonObject, Value


class Issuer(Value):
    """Who wrote a message. Its ids and opaque state go back to this issuer and to nobody else."""

    dialect: str
    provider: str
    model: str = ""
    host: str = ""


@dataclass(frozen=True)
class Target:
    dialect: str
    # None means the dialect's own vendor.
    provider: str | None = None
    model: str = ""
    strict: bool = False
    stream: bool = True
    max_tokens: int | None = None
    temperature: float | None = None
    reasoning_effort: str | None = None
    # Merged into the body last, so it can override anything.
    extra_body: JsonObject = field(default_factory=dict)
    # Send schemas and tool names untouched, to see the provider's own reaction.
    as_authored: bool = False
    legacy_functions: bool = False
    recover_leaked_calls: bool = True
    ask_for_native_calls: bool = False
    # Profile fields that win over the dialect's, the provider's and the model's.
    profile_overrides: JsonObject = field(default_factory=dict)
    # Tells two custom endpoints apart, so that one never receives the other's signatures.
    host: str = ""
    # The provider's beta features to switch on, separated by commas, where the dialect has a header for them.
    betas: str = ""
