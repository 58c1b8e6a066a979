"""Schema translation with a loss report, and checks of schemas and arguments."""

from translators.schema.rule_sets import RULE_SETS
from translators.schema.translate import TranslatedSchema, Verdict, check_request_budget, translate_schema

__all__ = ["RULE_SETS", "TranslatedSchema", "Verdict", "check_request_budget", "translate_schema"]
