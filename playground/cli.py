"""The `toolwire` command: our own commands, then Django's."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from playground.base.environment import SettingError
from playground.commands.terminal import one_line, printable
from translators.errors import InputError

COMMANDS = ("serve", "record", "replay", "check", "translate", "decode", "run", "shrink")
_START_PROGRAMS = ("record", "replay", "check")
_SYSTEM_CHECK_OPTIONS = {
    "--deploy", "--tag", "--list-tags", "--fail-level", "--database", "--verbosity", "--version", "--settings",
    "--pythonpath", "--traceback", "--no-color", "--force-color",
}  # fmt: skip


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    # Around an app, the variable is the app's own, and must reach it as it is.
    if arguments[:1] not in (["record"], ["replay"]):
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "playground.settings")
    try:
        if arguments and not arguments[0].startswith("-") and arguments[0] not in COMMANDS:
            return _run_django_command(arguments)
        if arguments[:1] == ["check"] and _is_system_check(arguments[1:]):
            if arguments == ["check"]:
                print("This is Django's system check. To judge tools, give a FILE, or - for a pipe.", file=sys.stderr)
            return _run_django_command(arguments)
        parser = _build_parser()
        options = _parse(parser, arguments)
        if options.command is None:
            parser.print_help()
            return 2
        return int(options.run(options))
    except BrokenPipeError:
        # The reader, such as `head`, has what it wants. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (InputError, SettingError) as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return 130


def _parse(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    """For a command that starts a program, argparse never sees what follows `--`: it would take flags and `--` out."""
    if "--" not in arguments or arguments[0] not in _START_PROGRAMS:
        return parser.parse_args(arguments)
    at = arguments.index("--")
    options = parser.parse_args(arguments[:at])
    options.child = arguments[at + 1 :]
    if not options.child:
        parser.error("a command must follow --")
    return options


def _is_system_check(arguments: list[str]) -> bool:
    """Django has a `check` too, which takes app labels or nothing, and options that ours lacks."""
    if "--" in arguments:
        return False
    if any(each.partition("=")[0] in _SYSTEM_CHECK_OPTIONS or each.startswith(("-t", "-v")) for each in arguments):
        return True
    return all(each.isidentifier() and not Path(each).is_file() for each in arguments)


def _fail(message: str) -> int:
    print(f"toolwire: {printable(one_line(message))}", file=sys.stderr)
    return 2


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="toolwire",
        description="Toolwire: a playground for LLM tool calling that shows every byte on the wire.",
        epilog="Django's commands, such as migrate and changepassword, work too: `toolwire help` lists them.",
    )
    parser.add_argument("--version", action="version", version=f"Toolwire {version('toolwire')}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"playground.commands.{name}")
        command = commands.add_parser(name, help=module.HELP, description=module.HELP)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    return parser


def _run_django_command(arguments: list[str]) -> int:
    import django
    from django.core.management import execute_from_command_line, get_commands
    from django.db.models.signals import pre_migrate

    from playground.commands.data_folder import refuse_migration_under_server

    if arguments[0] == "runserver":
        return _fail("runserver has no websockets. Use `toolwire serve`.")
    django.setup()
    if arguments[0] not in {*get_commands(), "help"}:
        return _fail(f"there is no command {arguments[0]!r}. See `toolwire --help`.")
    pre_migrate.connect(refuse_migration_under_server)
    execute_from_command_line(["toolwire", *arguments])
    return 0
