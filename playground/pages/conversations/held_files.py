"""Files that are in a form and not sent yet. The server holds them, so that a form carries a short token for each."""

from collections.abc import Callable
from dataclasses import dataclass

from django.core.signing import BadSignature, Signer
from django.urls import reverse

from playground.base.refusal import Refusal
from playground.sessions.models import Session
from playground.storage.pieces import Holder, SessionGone, read_bytes, store_bytes
from translators.conversation import Message
from translators.json_text import dump_json, reload_json
from translators.parts import Media, Part, ToolResult

# The `provider` of a stand-in, whose `file_id` is a token.
_HELD = "held by Toolwire"
_GONE = "An attached file is no longer on the server. Remove it and attach it again."


@dataclass(frozen=True)
class HeldFiles:
    """They go when the session does. A token is signed for one session, since it is the right to read the bytes."""

    session: Session

    def hold(self, media: Media) -> str:
        data = dump_json(media.model_dump()).encode(errors="backslashreplace")
        reference = store_bytes(data, Holder(self.session.id, self.session.owner_id), inline_up_to=0)
        return self._signer.sign(reference.hex())

    def read(self, token: str) -> Media:
        try:
            return Media.model_validate(reload_json(read_bytes(bytes.fromhex(self._signer.unsign(token))).decode()))
        except (BadSignature, SessionGone) as error:
            raise Refusal(_GONE) from error

    def address_of(self, media: Media) -> str:
        return self.address_for(self.hold(media))

    def address_for(self, token: str) -> str:
        return f"{reverse('held-picture', args=[self.session.id])}?token={token}"

    def with_tokens(self, message: Message) -> Message:
        def stand_in(media: Media) -> Media:
            return Media(media_type="", file_id=self.hold(media), provider=_HELD) if media.data else media

        return _with_each_file(message, stand_in)

    def with_bytes(self, message: Message) -> Message:
        return _with_each_file(message, lambda media: self.read(media.file_id) if media.provider == _HELD else media)

    @property
    def _signer(self) -> Signer:
        return Signer(salt=f"held file of {self.session.id}", sep=".")


def _with_each_file(message: Message, change: Callable[[Media], Media]) -> Message:
    def changed(part: Part) -> Part:
        if isinstance(part, ToolResult):
            return part.model_copy(update={"media": tuple(map(change, part.media))})
        return change(part) if isinstance(part, Media) else part

    return message.model_copy(update={"parts": tuple(map(changed, message.parts))})
