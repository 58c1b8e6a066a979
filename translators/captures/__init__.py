"""Reads traffic that was captured elsewhere: a response, a request or a HAR. Its credentials are removed."""

from translators.captures.capture import Capture
from translators.captures.files import read_capture

__all__ = ["Capture", "read_capture"]
