"""A request as a program that sends it again, with the key read from the environment."""

import json
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from playground.exports.request import prepare_request
from translators.errors import InputError
from translators.redaction import list_removals
from translators.registry import DIALECTS, sdk_writer_of
from translators.snippets.literals import Code, comment, javascript_literal, python_literal, survives_javascript
from translators.snippets.request import Secret, SnippetRequest
from translators.snippets.sdk import render_program
from translators.target import Target

# Linux refuses a single argument above 128 KiB.
_LONGEST_ARGUMENT_BYTES = 100_000
# Pasted into zsh, a comment is run as a command.
_NOT_FOR_A_SHELL_COMMENT = re.compile(r"[^\w /.,:-]")


@dataclass(frozen=True)
class SnippetKind:
    id: str
    label: str
    # As Markdown code fences name it.
    language: str
    write: Callable[[SnippetRequest], str]


def write_snippet(kind: str, *, url: str, headers: Mapping[str, str], body: bytes, target: Target) -> str:
    """Raise `InputError` if this kind cannot express the request at all."""
    if kind not in SNIPPET_KINDS:
        raise InputError(f"There is no snippet kind {kind!r}. Choose one of: {', '.join(SNIPPET_KINDS)}.")
    try:
        request = prepare_request(url, headers, body, target)
        return _removal_notes(request, SNIPPET_KINDS[kind].language) + SNIPPET_KINDS[kind].write(request)
    except RecursionError as error:
        raise InputError("The request is nested too deeply to be written as code.") from error


def _removal_notes(request: SnippetRequest, language: str) -> str:
    notes = [f"- {removal}" for removal in list_removals(request.removals)]
    if notes:
        notes.insert(0, "These credentials were removed. Put them back before you run this:")
    lines = (comment(_NOT_FOR_A_SHELL_COMMENT.sub("", note)) for note in notes)
    return "".join(f"{'//' + line[1:] if language == 'typescript' else line}\n" for line in lines)


def _curl(request: SnippetRequest) -> str:
    options = [
        f"curl --silent --show-error --no-buffer --globoff {shlex.quote(request.url)}",
        *map(_curl_secret, request.secrets),
        # To curl, `name:` removes a header and `name;` sends it empty.
        *(f"-H {shlex.quote(f'{name}: {value}' if value else f'{name};')}" for name, value in request.headers.items()),
    ]
    if DIALECTS[request.dialect].streams_binary:
        options.append("--output -")
    quoted = shlex.quote(request.text)
    if len(request.text.encode()) > _LONGEST_ARGUMENT_BYTES:
        return f"printf %s {quoted} |\n" + " \\\n  ".join([*options, "--data-binary @-\n"])
    return " \\\n  ".join([*options, f"--data-raw {quoted}\n"])


def _curl_secret(secret: Secret) -> str:
    header = f"{secret.header}: {secret.prefix}${secret.variable}"
    return f'-H "{header}"' if secret.required else f'${{{secret.variable}:+"-H{header}"}}'


def _httpx(request: SnippetRequest) -> str:
    required = {secret.header: Code(secret.python_header()) for secret in request.secrets if secret.required}
    lines = [f"url = {python_literal(request.url)}", f"headers = {python_literal({**required, **request.headers})}"]
    if not request.key.required:
        lines.append(f'if os.environ.get("{request.key.variable}"):')
        lines.append(f'    headers["{request.key.header}"] = {request.key.python_header()}')
    imports, content = "import os\nimport sys", "json=body"
    if not _httpx_can_encode(request):
        imports, content = f"import json\n{imports}", "content=json.dumps(body)"
    assignments = "\n".join(lines)
    return f"""{comment("pip install httpx")}
{imports}

import httpx

{assignments}
body = {python_literal(request.body)}

with httpx.stream("POST", url, headers=headers, {content}, timeout=600) as response:
    print(response.status_code, response.reason_phrase, file=sys.stderr)
    for chunk in response.iter_bytes():
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
"""


def _httpx_can_encode(request: SnippetRequest) -> bool:
    """httpx writes JSON as UTF-8, which has no form for half a surrogate pair."""
    try:
        json.dumps(request.body, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        return False
    return True


def _sdk(request: SnippetRequest) -> str:
    dialect = DIALECTS[request.dialect]
    if (write_program := sdk_writer_of(dialect)) is None:
        raise InputError(f"{dialect.label} has no official SDK. Use the httpx or curl snippet.")
    return render_program(write_program(request))


def _typescript(request: SnippetRequest) -> str:
    plain = (f"{javascript_literal(name)}: {javascript_literal(value)}" for name, value in request.headers.items())
    headers = "".join(f"    {header},\n" for header in (*map(_typescript_secret, request.secrets), *plain))
    if survives_javascript(request.body):
        body = f"const body = JSON.stringify({javascript_literal(request.body)});"
    else:
        body = (
            "// The body is text, because a JavaScript object would change its big numbers or its keys.\n"
            f"const body = {javascript_literal(request.text)};"
        )
    return f"""// Save as request.mts, or as request.mjs: it is plain JavaScript too.
{body}

const response = await fetch({javascript_literal(request.url)}, {{
  method: "POST",
  headers: {{
{headers}  }},
  body,
}});
console.error(response.status, response.statusText);
for await (const chunk of response.body ?? []) {{
  process.stdout.write(chunk);
}}
"""


def _typescript_secret(secret: Secret) -> str:
    header = f'"{secret.header}": `{secret.prefix}${{process.env.{secret.variable}}}`'
    return header if secret.required else f"...(process.env.{secret.variable} ? {{ {header} }} : {{}})"


SNIPPET_KINDS: Mapping[str, SnippetKind] = {
    kind.id: kind
    for kind in (
        SnippetKind("curl", "curl", "sh", _curl),
        SnippetKind("httpx", "Python, httpx", "python", _httpx),
        SnippetKind("sdk", "Python, official SDK", "python", _sdk),
        SnippetKind("typescript", "TypeScript, fetch", "typescript", _typescript),
    )
}
