"""`toolwire translate`: print a request, or a file of tools, as another dialect takes it."""

import argparse
import sys
from dataclasses import replace

from playground.commands.source import Source, read_source
from playground.commands.terminal import describe_finding, exit_code, one_line, read_input, show, show_json
from translators.conversation import Message
from translators.parts import Text
from translators.providers import PROVIDERS, provider_of, request_url
from translators.registry import DIALECTS
from translators.requests import encode_request
from translators.target import Target

HELP = "Print a request, or a file of tools, in another dialect, with everything that changed."

_STAND_IN_MESSAGE = "Hello"
_STAND_IN_MODEL = "MODEL"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a request, a curl command or a file of tools; - for standard input"
    )
    parser.add_argument("--to", required=True, choices=DIALECTS, metavar="DIALECT", help="one of %(choices)s")
    parser.add_argument(
        "--from", dest="source", choices=DIALECTS, metavar="DIALECT", help="the request's dialect (default: detect)"
    )
    parser.add_argument(
        "--provider", choices=PROVIDERS, metavar="PROVIDER", help="one of %(choices)s (default: the dialect's vendor)"
    )
    parser.add_argument("--model", help="default: the request's if the provider stays the same, or else a current one")
    parser.add_argument("--strict", action="store_true", help="send the tools in strict mode")
    parser.add_argument("--json", action="store_true", help="print the URL, headers, body and findings as one object")


def run(options: argparse.Namespace) -> int:
    source = _read_source(options)
    target, target_notes = _choose_target(source.target, options)
    sent = encode_request(source.conversation, target)
    findings = list(dict.fromkeys((*source.conversation.findings, *sent.findings)))
    notes = [*source.notes, *target_notes]
    if options.json:
        provider = provider_of(target)
        show_json(
            {
                "from": source.target.dialect if source.target else None,
                "to": target.dialect,
                "provider": provider.id,
                "url": request_url(provider.base_url, sent.path, target),
                "headers": sent.headers,
                "body": sent.body,
                "findings": [finding.model_dump() for finding in findings],
                "notes": notes,
            }
        )
    else:
        show_json(sent.body, indent=2)
        for line in (*(f"note: {one_line(note)}" for note in notes), *map(describe_finding, findings)):
            show(line, sys.stderr)
    return exit_code(findings)


def _read_source(options: argparse.Namespace) -> Source:
    source = read_source(read_input(options.file), options.source, "--from")
    if source.target:
        return source
    messages = (Message(role="user", parts=(Text(text=_STAND_IN_MESSAGE),)),)
    note = f'Read as a file of tools. "{_STAND_IN_MESSAGE}" stands in for a message.'
    return Source(source.conversation.model_copy(update={"messages": messages}), (*source.notes, note))


def _choose_target(source: Target | None, options: argparse.Namespace) -> tuple[Target, list[str]]:
    notes = []
    target = Target(options.to, provider=options.provider)
    if source and source.dialect == target.dialect:
        target = replace(source, provider=options.provider or source.provider)
    elif source:
        target = replace(
            source, dialect=options.to, provider=options.provider, extra_body={}, profile_overrides={},
            legacy_functions=False,
        )  # fmt: skip
        if source.extra_body:
            notes.append(f"Left out, as only {source.dialect} has them: {', '.join(source.extra_body)}.")
    provider = provider_of(target)
    model = options.model or (source.model if source and provider_of(source) is provider else "")
    if not model:
        model = next(iter(provider.models), _STAND_IN_MODEL)
        notes.append(f"{model} stands in for the model. Choose one with --model.")
    return replace(target, model=model, strict=target.strict or options.strict), notes
