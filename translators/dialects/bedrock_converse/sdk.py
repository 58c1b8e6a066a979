"""A request as a program on botocore."""

import base64
import re
from typing import Any

from translators.dialects.bedrock_converse.spec import DIALECT
from translators.errors import InputError
from translators.pointers import join_pointer
from translators.snippets.literals import python_call, python_literal
from translators.snippets.request import SnippetRequest
from translators.snippets.sdk import Program, address_of, extra_headers, key_code, loss_notes, query_notes, split_body

_ARGUMENTS = (
    *("messages", "system", "inferenceConfig", "toolConfig", "guardrailConfig", "additionalModelRequestFields"),
    *("promptVariables", "additionalModelResponseFieldPaths", "requestMetadata", "performanceConfig", "serviceTier"),
    *("outputConfig", "projectIdentifier"),
)
_KEY_VARIABLE = "AWS_BEARER_TOKEN_BEDROCK"


def write_program(request: SnippetRequest) -> Program:
    address = address_of(request, DIALECT.route)
    base, streams = address.base, bool(address.stream)
    if not base.startswith("https://"):
        raise InputError("botocore sends a bearer key over HTTPS only. Use the httpx or curl snippet.")
    region = re.search(r"//bedrock-runtime[\w-]*\.([\w-]+)\.", base)
    options = {"service_name": "bedrock-runtime", "region_name": region[1] if region else "us-east-1"}
    setup = [f"client = {python_call('botocore.session.Session().create_client', options | {'endpoint_url': base})}"]
    # botocore takes a bearer key from this variable only; without it, it would sign with the user's AWS account.
    if request.key.variable != _KEY_VARIABLE:
        setup.insert(0, f'os.environ["{_KEY_VARIABLE}"] = {key_code(request).text}')
    else:
        setup.insert(0, f'assert os.environ.get("{_KEY_VARIABLE}"), "Set {_KEY_VARIABLE}"')
    if headers := extra_headers(request, "authorization"):
        setup.append(
            f"headers = {python_literal(headers)}\n"
            'client.meta.events.register("before-call", lambda params, **_: params["headers"].update(headers))'
        )
    named, extra = split_body(request.body, _ARGUMENTS)
    call = python_call(
        "client.converse_stream" if streams else "client.converse", {"modelId": address.model, **_with_blobs(named)}
    )
    notes = [*loss_notes([join_pointer("", key) for key in extra]), *query_notes(request)]
    return Program("botocore", "import botocore.session", setup, call, streams, 'response["stream"]', notes)


def _with_blobs(value: Any, key: str = "") -> Any:
    """botocore takes binary fields as bytes, and encodes them itself."""
    if isinstance(value, dict) and key not in ("json", "input", "additionalModelRequestFields"):
        return {name: _with_blobs(member, name) for name, member in value.items()}
    if isinstance(value, list):
        return [_with_blobs(member, key) for member in value]
    if isinstance(value, str) and key in ("redactedContent", "bytes"):
        try:
            return base64.b64decode(value, validate=True)
        except ValueError:
            return value
    return value
