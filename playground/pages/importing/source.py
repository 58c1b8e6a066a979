"""What a user pasted or chose in the box of `importing/_source.html`. It is read and never stored."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from django.http import HttpRequest

from playground.mcp.config import is_config
from translators.limits import MAX_IMPORT_BYTES


@dataclass(frozen=True)
class Source:
    data: bytes
    # Empty for a paste.
    file_name: str

    @property
    def is_blank(self) -> bool:
        return not self.file_name and not self.data.strip()

    @cached_property
    def is_mcp_config(self) -> bool:
        return is_config(self.data)

    @cached_property
    def digest(self) -> str:
        """Ties the choices made in a preview to the input that it showed."""
        return sha256(self.data).hexdigest()[:16]


def read_source(request: HttpRequest) -> Source:
    if file := request.FILES.get("file"):
        # One byte past the limit is enough for the readers to refuse it.
        return Source(file.read(MAX_IMPORT_BYTES + 1), file.name or "file")
    # A form sends each line break of a text box as CRLF, which is not what was pasted.
    return Source(request.POST.get("text", "").replace("\r\n", "\n").encode(errors="replace"), "")
