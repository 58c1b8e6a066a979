"""Reads traffic that was captured elsewhere: a response, a request or a HAR. Its credentials are removed."""

from translators.captures.capture import Capture
from translators.captures.files import read_capture
from translators.captures.har_calls import HarCalls
from translators.captures.har_stream import looks_like_har, stream_har

__all__ = ["Capture", "HarCalls", "looks_like_har", "read_capture", "stream_har"]
