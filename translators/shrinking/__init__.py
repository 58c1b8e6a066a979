"""Finds the cause of a refusal by shrinking the request for as long as it fails alike. The caller does the sending."""

from translators.shrinking.report import Culprit, Limit, Outcome, Report
from translators.shrinking.responses import Response, Verdict
from translators.shrinking.shrinker import DEFAULT_MAX_REQUESTS, Probe, Shrinker

__all__ = ["DEFAULT_MAX_REQUESTS", "Culprit", "Limit", "Outcome", "Probe", "Report", "Response", "Shrinker", "Verdict"]
