"""HTTP messages with their heads, as `curl -i`, `curl -v` and proxies print them."""

import re
from dataclasses import replace

from translators.captures.capture import Capture, join_headers
from translators.errors import InputError

_STATUS_LINE = re.compile(rb"\s*HTTP/\d(?:\.\d)? +(\d{3})\b")
_REQUEST_LINE = re.compile(rb"\s*[A-Z]{3,7} (\S+) HTTP/\d")
_HEADER_LINE = re.compile(rb"(:?[\w!#$%&'*+.^`|~-]+):(.*)")
_STREAM_FIELD = re.compile(rb"(data|event):")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,8})(?:;[^\r\n]*)?\r\n")
_SNIFFED_BYTES = 64_000

_VERBOSE_START = re.compile(rb"\s*(?:[*<>] |Note: |Warning: )")
_VERBOSE_HEAD = re.compile(rb"^(?:< HTTP/\d|> [A-Z]+ \S+ HTTP/\d)", re.MULTILINE)
_VERBOSE_LINE = re.compile(rb"^(?:([<>*])(?: ([^\n]*))?|(?:Note|Warning|curl): [^\n]*)\r?(?:\n|\Z)", re.MULTILINE)
# These go to standard error while the body goes to standard output, so they also land in the middle of its lines.
_INTERRUPTIONS = re.compile(
    rb"[{}] \[\d+ bytes data\]\r?\n"
    rb"|(?<=[^\n])\* (?:Connection #\d+ to host \S+ left intact|Closing connection(?: \d+)?)\r?(?:\n|\Z)"
)
_METER_HEADING = re.compile(rb"% Total +% Received[^\n]*\n +Dload +Upload[^\n]*\n")
_METER_ROW = re.compile(rb"\r[ \d.kMG]{30,60}(?:[-\d ]{2}:[-\d]{2}:[-\d]{2} ){3}[ \d.kMG]{5}(?:\r?\n)?")


def read_transcript(data: bytes) -> Capture | None:
    """Return None if the data has no HTTP head."""
    if _METER_HEADING.search(data, 0, _SNIFFED_BYTES):
        data = _METER_ROW.sub(b"", _METER_HEADING.sub(b"", data, count=1)).lstrip(b" ")
    if _VERBOSE_START.match(data):
        if _VERBOSE_HEAD.search(data, 0, _SNIFFED_BYTES):
            return _read_verbose(data)
        if failure := re.search(rb"^curl: \(\d+\) [^\r\n]{0,200}", data, re.MULTILINE):
            line = data.count(b"\n", 0, failure.start()) + 1
            raise InputError(f"curl sent no request: {failure[0].decode(errors='replace')}", line=line)
    if _STATUS_LINE.match(data):
        return _read_response(data, Capture())
    return _read_request(data) if _REQUEST_LINE.match(data) else None


def _read_head(data: bytes, start: int) -> tuple[dict[str, str], int]:
    """Read the headers after the line that holds `start`. Return them, and where the body begins."""
    pairs: list[tuple[str, str]] = []
    position = _line_end(data, start)
    while position < len(data):
        end = _line_end(data, position)
        line = data[position:end].strip()
        header = _HEADER_LINE.fullmatch(line)
        if not line:
            return join_headers(pairs), end
        # A paste may have lost the blank line before the body.
        if not header or _STREAM_FIELD.match(line):
            break
        pairs.append((header[1].decode(), header[2].decode(errors="replace")))
        position = end
    return join_headers(pairs), position


def _line_end(data: bytes, position: int) -> int:
    return data.find(b"\n", position) + 1 or len(data)


def _read_response(data: bytes, capture: Capture) -> Capture:
    """Skip to the last head: 100 Continue, redirects and a proxy's greeting each print one of their own."""
    position, statuses = 0, []
    while line := _STATUS_LINE.match(data, position):
        statuses.append(int(line[1]))
        headers, position = _read_head(data, line.end())
    body, notes = data[position:], list(capture.notes)
    if len(statuses) > 1:
        notes.append(f"Responses before the final one were skipped: {', '.join(map(str, statuses[:-1][:20]))}.")
    if "chunked" in headers.get("transfer-encoding", "") and _CHUNK_SIZE.match(body):
        body = _join_chunks(body)
        notes.append("The sizes of the HTTP chunks were removed from the body.")
    return replace(capture, status=statuses[-1], response_headers=headers, response_body=body, notes=tuple(notes))


def _join_chunks(body: bytes) -> bytes:
    chunks: list[bytes] = []
    position = 0
    while size := _CHUNK_SIZE.match(body, position):
        if not (length := int(size[1], 16)):
            return b"".join(chunks)
        chunks.append(body[size.end() : size.end() + length])
        position = size.end() + length + len(b"\r\n")
    return b"".join(chunks) + body[position:]


def _read_request(data: bytes, scheme: str = "https") -> Capture:
    line = _REQUEST_LINE.match(data)
    if line is None:
        return Capture()
    headers, position = _read_head(data, line.end())
    url = line[1].decode(errors="replace")
    if url.startswith("/") and "host" in headers:
        url = f"{scheme}://{headers['host']}{url}"
    response = re.compile(rb"^HTTP/\d(?:\.\d)? +\d{3}\b", re.MULTILINE).search(data, position)
    body = data[position : response.start() if response else None].strip()
    capture = Capture(url, headers, body or None)
    return _read_response(data[response.start() :], capture) if response else capture


def _read_verbose(data: bytes) -> Capture:
    request: list[bytes] = []
    response: list[bytes] = []
    remarks: list[bytes] = []

    def take(line: re.Match[bytes]) -> bytes:
        text = (line[2] or b"").rstrip() + b"\n"
        if line[1] == b">" and _REQUEST_LINE.match(text):
            request.clear()
        {b">": request, b"<": response}.get(line[1], remarks).append(text)
        return b""

    body = _VERBOSE_LINE.sub(take, _INTERRUPTIONS.sub(b"", data))
    is_encrypted = any(b"SSL connection" in remark or b"TLSv" in remark for remark in remarks)
    capture = _read_request(b"".join(request), "https" if is_encrypted or not remarks else "http")
    capture = replace(capture, notes=("curl's own remarks were left out. It does not print the request's body.",))
    # With -i as well, the heads are printed twice; the copy before the body marks where that begins.
    message = body if _STATUS_LINE.match(body) else b"".join(response).rstrip() + b"\n\n" + body
    if not _STATUS_LINE.match(message):
        raise InputError("This curl output ends before any response arrived.", line=data.count(b"\n") or 1)
    return _read_response(message, capture)
