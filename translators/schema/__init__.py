"""Schema translation with a loss report, and checks of schemas and arguments."""

from translators.json_schema.check import check_tool
from translators.json_schema.measure import Measure, measure_tool
from translators.json_schema.rule_sets import RULE_SETS
from translators.json_schema.translate import TranslatedSchema, Verdict, check_request_budget, translate_schema

__all__ = [
    "RULE_SETS",
    "Measure",
    "TranslatedSchema",
    "Verdict",
    "check_request_budget",
    "check_tool",
    "measure_tool",
    "translate_schema",
]
