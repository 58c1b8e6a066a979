"""Finds the cause of a refusal, by sending smaller and smaller requests that `translators.shrinking` writes."""
