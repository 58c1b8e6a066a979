"""Cuts a reply's bytes into frames: SSE, NDJSON, a JSON body or array, or an AWS event stream."""

from translators.framing.frame import Frame
from translators.framing.framer import Framer, split_frames

__all__ = ["Frame", "Framer", "split_frames"]
