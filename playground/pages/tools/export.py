"""Tools as a file: as authored, as an MCP `tools/list` result, or as the part of a request that defines them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.pages.support.guards import owner_reads
from playground.pages.support.panels import show_panel
from playground.pages.support.responses import partial, respond
from translators import DIALECTS, Conversation, Finding, Target, Tool, encode_request
from translators.findings import request_codes

SHAPES = {"authored": "As written", "mcp": "MCP tools/list"} | {each.id: each.label for each in DIALECTS.values()}
_MCP_HINTS = ("title", "annotations", "outputSchema", "icons", "execution", "_meta")
_FINDINGS_SHOWN = 50


@dataclass(frozen=True)
class Export:
    document: Any
    findings: Sequence[Finding] = ()


def export_tools(tools: Sequence[Tool], shape: str, *, strict: bool = False) -> Export:
    if shape == "authored":
        return Export([tool.model_dump(exclude={"hints"}) | tool.hints for tool in tools])
    if shape == "mcp":
        return _as_mcp(tools)
    # Whatever the tools add to an empty request is their shape, so no dialect's field is named here.
    target = Target(shape, strict=strict, stream=False)
    bare, sent = encode_request(Conversation(), target), encode_request(Conversation(tools=tuple(tools)), target)
    document = {name: value for name, value in sent.body.items() if value != bare.body.get(name)}
    return Export(document, [finding for finding in sent.findings if finding not in bare.findings])


def _as_mcp(tools: Sequence[Tool]) -> Export:
    definitions, findings = [], []
    for tool in tools:
        schema = tool.parameters
        if "type" not in schema:
            schema = {"type": "object"} | schema
            message = f"MCP needs an object schema, so {tool.name!r} gets `type: object`."
            findings.append(request_codes.PARAMETERS_SUPPLIED.found(message, tool=tool.name))
        hints = {name: value for name, value in tool.hints.items() if name in _MCP_HINTS}
        if unsent := [f"`{name}`" for name in tool.hints if name not in hints]:
            message = f"MCP has no field for {', '.join(unsent)} of {tool.name!r}."
            findings.append(request_codes.HINT_NOT_SENT.found(message, tool=tool.name))
        definitions.append({"name": tool.name, "description": tool.description, "inputSchema": schema} | hints)
    return Export({"tools": definitions}, findings)


@owner_reads
def dialog(request: HttpRequest, access: Access) -> HttpResponse:
    return show_panel(request, access, "dialog", "tools/_export.html", _context(request, access))


@owner_reads
def preview(request: HttpRequest, access: Access) -> HttpResponse:
    return respond(partial("tool-export", render_to_string("tools/_export_preview.html", _context(request, access))))


@owner_reads
def download(request: HttpRequest, access: Access) -> HttpResponse:
    context = _context(request, access)
    text = json.dumps(context["export"].document, indent=2, ensure_ascii=False) + "\n"
    disposition = content_disposition_header(as_attachment=True, filename=f"tools-{context['shape']}.json")
    return HttpResponse(text, content_type="application/json", headers={"Content-Disposition": disposition})


def _context(request: HttpRequest, access: Access) -> dict[str, Any]:
    shape, scope, strict = request.GET.get("shape", "authored"), request.GET.get("scope", "on"), "strict" in request.GET
    if shape not in SHAPES:
        raise Refusal(f"There is no export shape {shape!r}. Choose one of: {', '.join(SHAPES)}.")
    entries = access.session.draft.tools
    tools = [each.tool for each in entries if scope in ("all", each.id) or (scope == "on" and each.enabled)]
    export = export_tools(tools, shape, strict=strict)
    return {
        "access": access,
        "shapes": SHAPES,
        "shape": shape,
        "single": next((each for each in entries if each.id == scope), None),
        "count": len(tools),
        "export": export,
        "findings": export.findings[:_FINDINGS_SHOWN],
        "query": urlencode({"shape": shape, "scope": scope} | ({"strict": "on"} if strict else {})),
    }
