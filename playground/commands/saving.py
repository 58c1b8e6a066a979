"""`--save`: writes a session to a file."""

from pathlib import Path

from playground.commands.terminal import say
from playground.runs.credentials import credentials_in
from playground.session_files.packing import pack
from playground.session_files.reading import read_session_file
from playground.session_files.writing import write_compact, write_inline
from playground.sessions.models import Session
from translators.errors import InputError
from translators.redaction import describe_removals


def save_session(session: Session, path: Path, *, prefers_inline: bool = False) -> None:
    file = pack(session)
    data = (prefers_inline and write_inline(file)) or write_compact(file)
    path.write_bytes(data)
    if removed := describe_removals(credential.removal for credential in credentials_in(session)):
        say(f"{path}: {removed}")
    try:
        read_session_file(data)
    except InputError as error:
        say(f"{path} is written, but cannot be imported: {error}")
