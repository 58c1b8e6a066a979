"""`toolwire replay`: answer a command's requests to models from a recording, with no provider."""

import argparse
import os
import shutil
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from playground.commands.child import add_command_argument, run_or_wait, serving
from playground.commands.serve import listen
from playground.commands.terminal import say
from translators.errors import InputError

if TYPE_CHECKING:
    from playground.replay.answers import Answer
    from playground.replay.recordings import Recordings

HELP = "Run a command, and answer its requests to models from a session file or a HAR."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a session file or a HAR")
    parser.add_argument("--pace", action="store_true", help="keep the recorded timings")
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="POINTER",
        help="match requests whatever they hold at this JSON pointer, in which * is any index or key; repeatable",
    )
    parser.add_argument("--port", type=int, default=0, help="port to listen on (default: any that is free)")
    add_command_argument(parser)


def run(options: argparse.Namespace) -> int:
    from playground.replay.app import SERVER_OPTIONS, ReplayApp
    from playground.replay.recordings import list_some

    recordings = _read(options.file, options.ignore)
    for note in recordings.notes:
        say(note)
    app = ReplayApp(recordings.matcher, say, options.pace)
    with listen("127.0.0.1", options.port) as listener, serving(app, listener, **SERVER_OPTIONS):
        variables = _variables(f"http://127.0.0.1:{listener.getsockname()[1]}", recordings.providers)
        code = run_or_wait(options.child, variables)
    unused = recordings.matcher.unused
    say(
        f"{app.answered:,} answered, {app.missed:,} missed, {len(unused):,} unused"
        + (f" ({list_some(unused)})" if unused else "")
        + (f", {app.refused:,} refused." if app.refused else ".")
    )
    if options.child and not (app.answered or app.missed or app.refused or code):
        say("No request came. A base URL that is set in the app's code wins over the variables that were set for it.")
    return code or int(app.missed > 0)


def _read(path: Path, ignore: list[str]) -> "Recordings":
    from playground.replay.recordings import read_recordings
    from translators.replay import Matcher

    matcher: Matcher[Answer] = Matcher(ignore)
    with path.open("rb") as file:
        try:
            if file.seekable():
                return read_recordings(file, matcher)
            with TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                copy.seek(0)
                return read_recordings(copy, matcher)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def _variables(address: str, recorded_providers: set[str]) -> dict[str, str | None]:
    """Every SDK is pointed here. Only the recorded ones get a key, since an app may choose its provider by that."""
    from playground.taps.variables import placeholder_keys, sdks_in
    from translators.providers import PROVIDERS

    paths = {
        sdk.variable: urlsplit(PROVIDERS[sdk.provider].base_url).path * sdk.has_path for sdk in sdks_in(os.environ)
    }
    return {name: address + path for name, path in paths.items()} | placeholder_keys(os.environ, recorded_providers)
