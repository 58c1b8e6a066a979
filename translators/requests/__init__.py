"""The request side: encode a conversation, parse a provider's request, and check one against its endpoint."""

from translators.request_codec.plan import SignatureRecord
from translators.requests.as_written import check_as_written
from translators.requests.checking import check_request
from translators.requests.detection import detect_request_dialect
from translators.requests.encoding import SentRequest, encode_request
from translators.requests.parsing import parse_request, parse_target
from translators.requests.signatures import voids_signed_reasoning

__all__ = [
    "SentRequest",
    "SignatureRecord",
    "check_as_written",
    "check_request",
    "detect_request_dialect",
    "encode_request",
    "parse_request",
    "parse_target",
    "voids_signed_reasoning",
]
