"""Fits images and files to a target. One that cannot go where it stands is moved, sent as text, or named in a note."""

from collections.abc import Iterator

from translators.findings import request_codes as codes
from translators.findings.refusal_codes import RESULT_NOT_TEXT, UNTYPED_BLOCK
from translators.media_types import UNKNOWN, encode_base64, plain_type, type_by_content
from translators.parts import MOVED_FILES_HEADING, Media, Part, Text, ToolResult
from translators.providers import PROVIDERS, provider_of
from translators.registry import DIALECTS
from translators.request_codec.media import Spot, block_of, gap_index
from translators.request_codec.plan import Plan
from translators.request_codec.reader import is_text
from translators.request_codec.wire import as_text, objects_in
from translators.target import Issuer
from translators.untyped import as_object
from translators.values import JsonObject


class MediaFitter:
    """What it returns has the finished wire block in `opaque`."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._codec = DIALECTS[plan.target.dialect].media
        self._provider = provider_of(plan.target).id
        self._count = 0

    def fit_part(self, media: Media, issuer: Issuer | None, pointer: str) -> Part:
        self._count += 1
        if block := self._own_block(media, issuer, in_result=False):
            return _spelled(media, block)
        return self._translate(media, issuer, pointer, in_result=False)[0]

    def fit_result(self, result: ToolResult, issuer: Issuer | None, pointer: str) -> tuple[ToolResult, list[Part]]:
        """The result, and the parts that must follow it in a user message."""
        own = [self._own_block(media, issuer, in_result=True) for media in result.media]
        if all(own) and (whole := _with_gaps_filled(result, own)):
            self._count += len(own)
            return whole, []
        kept: list[Media] = []
        moved: list[Part] = []
        notes: list[str] = []
        for index, (media, block) in enumerate(zip(result.media, own, strict=True)):
            self._count += 1
            part, stays = (
                (_spelled(media, block), True)
                if block
                else self._translate(media, issuer, f"{pointer}/media/{index}", in_result=True)
            )
            if isinstance(part, Text):
                notes.append(part.text)
            elif stays:
                kept.append(part)
            else:
                moved.append(part)
                notes.append(f"({media.label} follows in the next user message.)")
        self._report_lost_blocks(result, pointer)
        content = "\n".join(filter(None, [as_text(result.content), *notes])) if notes else result.content
        heading = [Text(text=f"{MOVED_FILES_HEADING} {result.name or 'the call'}:")] if moved else []
        return result.with_content(content).with_media(kept), [*heading, *moved]

    def _own_block(self, media: Media, issuer: Issuer | None, *, in_result: bool) -> JsonObject:
        """The block that it came in, if that can go to this target."""
        target, profile = self._plan.target, self._plan.profile
        if issuer is None or issuer.dialect != target.dialect or self._is_stored_elsewhere(media):
            return {}
        if in_result and target.legacy_functions:
            return {}
        block = block_of(media)
        if target.as_authored and self._codec.has_blocks:
            return block
        if in_result and RESULT_NOT_TEXT.code in profile.refuses:
            return {}
        if in_result and not profile.takes_media_in_results and issuer.model not in ("", target.model):
            return {}
        if media.opaque.get("is_foreign"):
            return {} if UNTYPED_BLOCK.code in profile.refuses or not self._codec.has_blocks else block
        # Hosts of one dialect differ in their blocks for a file.
        usual = issuer.provider != self._provider and self._write(media, in_result=in_result)
        return {} if usual and usual.get("type") != block.get("type") else block

    def _is_stored_elsewhere(self, media: Media) -> bool:
        return bool(media.file_id) and media.provider not in ("", self._provider)

    def _write(self, media: Media, *, in_result: bool) -> JsonObject | None:
        if in_result and not self._plan.profile.takes_media_in_results:
            return None
        return self._codec.write(media, Spot(self._plan.profile, in_result, self._count))

    def _translate(
        self, media: Media, issuer: Issuer | None, pointer: str, *, in_result: bool
    ) -> tuple[Media | Text, bool]:
        """The part to send, and whether it can stay where it stands."""
        plan = self._plan
        if self._is_stored_elsewhere(media):
            owner = PROVIDERS[media.provider].label if media.provider in PROVIDERS else media.provider
            return self._leave_out(
                media, f"{media.label} is stored at {owner}, and no other provider can read it", pointer
            )
        if (checked := self._checked(media, pointer)) is None:
            return self._leave_out(media, f"The data of {media.label} is not Base64", pointer)
        media = checked
        if block := self._write(media, in_result=in_result):
            self._report_lost_fields(media, issuer, pointer)
            return _spelled(media, block), True
        if text := media.as_text():
            message = f"{plan.label} does not accept such a file here, so the text of {media.label} is sent."
            plan.report(codes.MEDIA_REWRITTEN, message, pointer=pointer)
            return Text(text=f"{media.label}:\n{text}"), True
        if in_result and (block := self._write(media, in_result=False)):
            message = f"{plan.label} cannot take {media.label} in a result here. It follows in a user message."
            plan.report(codes.MEDIA_MOVED, message, pointer=pointer)
            self._report_lost_fields(media, issuer, pointer)
            return _spelled(media, block), False
        form = " as a URL" if media.url else " as a file id" if media.file_id else ""
        return self._leave_out(media, f"{plan.label} cannot take {media.label}{form} in this dialect", pointer)

    def _checked(self, media: Media, pointer: str) -> Media | None:
        """In standard Base64, and with the type that its bytes have: providers refuse a wrong one."""
        stated = plain_type(media.media_type)
        if not media.data:
            return media.model_copy(update={"media_type": stated})
        if not (content := media.content()):
            return None
        actual = type_by_content(content) or stated
        if actual != stated and stated != UNKNOWN and not stated.endswith("/*"):
            message = f"The data of {media.label} is really {actual}, so that type is sent."
            self._plan.report(codes.MEDIA_REWRITTEN, message, pointer=pointer)
        return media.model_copy(update={"media_type": actual, "data": encode_base64(content)})

    def _leave_out(self, media: Media, reason: str, pointer: str) -> tuple[Text, bool]:
        self._plan.report(codes.MEDIA_DROPPED, f"{reason}. A note is sent in its place.", pointer=pointer)
        return Text(text=f"({media.label} is left out{f': {media.url}' if media.url else '.'})"), True

    def _report_lost_fields(self, media: Media, issuer: Issuer | None, pointer: str) -> None:
        if issuer is None or issuer.dialect not in DIALECTS:
            return
        if media.opaque.get("is_foreign"):
            message = f"{media.label} was in a block of another format, and is converted to this API's format."
            self._plan.report(codes.MEDIA_REWRITTEN, message, pointer=pointer)
        elif lost := dict.fromkeys(_other_fields(block_of(media), DIALECTS[issuer.dialect].media.fields)):
            message = f"{media.label} is sent without {', '.join(f'`{name}`' for name in lost)}."
            self._plan.report(codes.MEDIA_REWRITTEN, message, pointer=pointer)

    def _report_lost_blocks(self, result: ToolResult, pointer: str) -> None:
        for blocks in filter(_has_gaps, result.opaque.values()):
            if all(gap_index(block) is not None or is_text(as_object(block)) for block in blocks):
                message = "The text of this result is sent in one piece, before its files."
                self._plan.report(codes.RESULT_REWRITTEN, message, pointer=pointer)
            else:
                message = "Only the text, data and files of this result are sent; its other blocks are left out."
                self._plan.report(codes.PART_DROPPED, message, pointer=pointer)


def _spelled(media: Media, block: JsonObject) -> Media:
    return media.model_copy(update={"opaque": block})


def _has_gaps(value: object) -> bool:
    return isinstance(value, list) and any(gap_index(block) is not None for block in value)


def _with_gaps_filled(result: ToolResult, blocks: list[JsonObject]) -> ToolResult | None:
    """None unless the result has a list of blocks of its own, with a gap for each of its files."""
    for name, listed in result.opaque.items():
        indexes = list(map(gap_index, listed)) if _has_gaps(listed) else []
        if [index for index in indexes if index is not None] == list(range(len(blocks))):
            filled = [block if index is None else blocks[index] for block, index in zip(listed, indexes, strict=True)]
            return result.model_copy(update={"opaque": result.opaque | {name: filled}, "media": ()})
    return None


def _other_fields(block: JsonObject, known: tuple[str, ...]) -> Iterator[str]:
    """The outermost fields that say something which a neutral file does not."""
    for name, value in block.items():
        holds_file = isinstance(value, dict) and any(
            field != "type" and field in known for fields in objects_in(value) for field in fields
        )
        if holds_file:
            yield from _other_fields(value, known)
        elif name not in known and value not in (None, False, "auto"):
            yield name
