"""From a provider's bytes to neutral events and a reply."""

from translators.decoding.decoder import Decoder

__all__ = ["Decoder"]
