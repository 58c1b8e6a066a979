"""Rebuilds requests and replies from what programs print, log or are written with. Each conversion leaves a note."""

from translators.captures.pastes.exchanges import read_exchanges

__all__ = ["read_exchanges"]
