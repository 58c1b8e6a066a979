"""What a target accepts: the dialect's defaults, then the provider's, the model's and the user's.

Shared code asks a profile about abilities. It never looks at a provider's name.
"""

import json
import re
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from translators.json_text import reload_json
from translators.model_rules import MODEL_FAMILY, MODEL_RULES, ModelRule
from translators.profile_fields import Profile
from translators.providers import EVERY_DIALECT, Provider, provider_of
from translators.registry import DIALECTS
from translators.target import Issuer, Target
from translators.values import JsonObject

__all__ = ["Profile", "is_issuer", "issuer_of", "resolve_profile"]

_CUMULATIVE = ("refused_efforts", "refuses", "refused_fields")


def resolve_profile(target: Target) -> Profile:
    overrides = json.dumps(target.profile_overrides, default=repr)
    return _resolve(
        target.dialect, provider_of(target).id, target.model, target.strict, target.legacy_functions, overrides
    )


def issuer_of(target: Target) -> Issuer:
    return Issuer(dialect=target.dialect, provider=provider_of(target).id, model=target.model, host=target.host)


def is_issuer(target: Target, issuer: Issuer | None) -> bool:
    """Whether a message's ids and opaque state may go to this target as they are."""
    if issuer is None or issuer.model_copy(update={"model": target.model}) != issuer_of(target):
        return False
    # One reseller can stand in front of several makers, and none can verify another's signatures.
    families = {found[0] for model in (issuer.model, target.model) if (found := MODEL_FAMILY.search(model.lower()))}
    return len(families) < 2


@lru_cache(maxsize=512)
def _resolve(dialect: str, provider_id: str, model: str, strict: bool, legacy: bool, overrides_json: str) -> Profile:
    provider = provider_of(Target(dialect, provider_id))
    layers = [provider.traits.get(EVERY_DIALECT, {}), provider.traits.get(dialect, {})]
    layers += [rule.traits for rule in MODEL_RULES if _applies(rule, provider, dialect, model)]
    traits = dict(DIALECTS[dialect].traits)
    for layer in layers:
        traits |= layer | {name: (*traits.get(name, ()), *layer.get(name, ())) for name in _CUMULATIVE}
    if legacy:
        traits |= DIALECTS[dialect].legacy_traits or {}
    overrides, ignored = _usable(reload_json(overrides_json))
    profile = Profile(**(traits | overrides | {"ignored_overrides": ignored}))
    lenient, enforced = profile.lenient_schema_rules, profile.strict_schema_rules
    if "schema_rules" in overrides:
        lenient = enforced = profile.schema_rules
    elif field_rules := DIALECTS[dialect].schema_field_rules.get(profile.gemini_schema_field):
        lenient = enforced = field_rules
    rules = enforced if strict and enforced else lenient
    source = "strict_schema_rules" if strict and enforced else "lenient_schema_rules"
    is_named = any(layer.keys() & {source, "schema_rules"} for layer in (*layers, overrides))
    borrows = provider.id != DIALECTS[dialect].vendor and not is_named
    return profile.model_copy(
        update={"schema_rules": rules, "lenient_schema_rules": lenient, "borrows_schema_rules": borrows}
    )


def _applies(rule: ModelRule, provider: Provider, dialect: str, model: str) -> bool:
    resold = rule.provider in provider.upstreams and not rule.direct_only
    return (
        (rule.provider == provider.id or resold)
        and (not rule.dialects or dialect in rule.dialects)
        and re.search(rule.pattern, model, re.IGNORECASE) is not None
    )


def _usable(overrides: dict[str, Any]) -> tuple[JsonObject, tuple[str, ...]]:
    usable, ignored = {}, []
    for name, value in overrides.items():
        try:
            Profile(**{name: value})
        except ValidationError as error:
            reason = error.errors()[0]["msg"] if name in Profile.model_fields else "There is no override with this name"
            ignored.append(f"{name}: {reason}")
        else:
            usable[name] = value
    return usable, tuple(ignored)
