"""Media types: by content, by a file's ending, and in a data URL. The tables are ours, so every machine agrees."""

import binascii
import re

UNKNOWN = "application/octet-stream"
PDF = "application/pdf"
# An image whose format is not known, as when only its address is.
SOME_IMAGE = "image/*"
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    PDF: re.compile(rb"%PDF-"),
}
RASTER_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
# The first ending of a type is its usual one.
BY_ENDING = {
    "png": "image/png", "jpeg": "image/jpeg", "jpg": "image/jpeg", "gif": "image/gif", "webp": "image/webp",
    "heic": "image/heic", "heif": "image/heif", "bmp": "image/bmp", "tiff": "image/tiff", "svg": "image/svg+xml",
    "pdf": PDF, "txt": "text/plain", "md": "text/markdown", "csv": "text/csv", "html": "text/html",
    "json": "application/json", "xml": "application/xml", "doc": "application/msword",
    "xls": "application/vnd.ms-excel", "docx": f"{_OFFICE}.wordprocessingml.document",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet", "pptx": f"{_OFFICE}.presentationml.presentation",
    "mp3": "audio/mpeg", "wav": "audio/wav", "ogg": "audio/ogg", "flac": "audio/flac", "aac": "audio/aac",
    "m4a": "audio/m4a", "opus": "audio/opus", "mp4": "video/mp4", "webm": "video/webm", "mpeg": "video/mpeg",
    "mov": "video/quicktime", "mkv": "video/x-matroska", "flv": "video/x-flv",
}  # fmt: skip
DOCUMENT_TYPES = (PDF, *(BY_ENDING[ending] for ending in ("doc", "docx", "xls", "xlsx", "pptx", "csv")))
_SYNONYMS = {
    "image/jpg": "image/jpeg",
    "audio/mp3": "audio/mpeg",
    "audio/x-wav": "audio/wav",
    "audio/wave": "audio/wav",
}
_WELL_FORMED = re.compile(r"[a-z0-9.+-]{1,40}/(\*|[a-z0-9._+-]{1,100})")
_DATA_URL = re.compile(r"data:([^,]{0,200});base64,", re.IGNORECASE)
_TO_STANDARD = bytes.maketrans(b"-_", b"+/")


def plain_type(media_type: str) -> str:
    """In its usual spelling, without parameters."""
    bare = media_type.partition(";")[0].strip().lower()
    return _SYNONYMS.get(bare, bare) if _WELL_FORMED.fullmatch(bare) else UNKNOWN


def type_by_content(content: bytes) -> str | None:
    """Only raster images and PDFs are told."""
    return next((name for name, signature in _SIGNATURES.items() if signature.match(content)), None)


def type_by_name(name: str, otherwise: str = UNKNOWN) -> str:
    """Takes a file's name or a URL."""
    return BY_ENDING.get(name.partition("?")[0].rpartition(".")[2].lower(), otherwise)


def ending_of(media_type: str) -> str:
    return next((ending for ending, known in BY_ENDING.items() if known == media_type), "")


def is_textual(media_type: str) -> bool:
    return media_type.startswith("text/") or media_type.endswith(("/json", "+json", "/xml", "+xml", "yaml"))


def split_data_url(text: str) -> tuple[str, str] | None:
    """The type and the Base64."""
    found = _DATA_URL.match(text)
    return (plain_type(found[1]), text[found.end() :]) if found else None


def decode_base64(data: str) -> bytes | None:
    """Takes either alphabet, line breaks and missing padding, since SDKs write them all. None for anything else."""
    if not data.isascii():
        return None
    bare = data.encode().translate(_TO_STANDARD, b" \t\r\n").rstrip(b"=")
    try:
        return binascii.a2b_base64(bare + b"=" * (-len(bare) % 4), strict_mode=True)
    except binascii.Error:
        return None


def encode_base64(content: bytes) -> str:
    return binascii.b2a_base64(content, newline=False).decode()
