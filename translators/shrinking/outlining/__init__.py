"""Divides a request, as it was sent, into the units of an outline."""

from translators.shrinking.outlining.request import outline_request

__all__ = ["outline_request"]
