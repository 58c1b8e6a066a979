"""Plausible arguments for any schema, made without a model."""
