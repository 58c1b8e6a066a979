"""Who may use each route. A new route must be added here, and is then tried by every test that walks them."""

from django.urls import URLResolver, get_resolver, reverse

# A name stands for its GET; a name with a + for its POST.
RULES = {
    "anyone": "healthz sign-in +sign-in",
    "first admin": "set-up +set-up",
    "member": """
        mcp-server-new +mcp-server-new +mcp-server-test
        home sessions +session-create session-import +session-import session-schema password +password +sign-out
        connections connection-new +connection-new examples +example-start example-lesson
        inspect +inspect-preview +inspect-open +recording-create +drop-place
    """,
    "admin": "users user-new +user-new user-password +user-password +user-change",
    "connection's owner": """
        connection +connection +connection-delete +connection-test mcp-server +mcp-server +mcp-server-delete
    """,
    "viewer": """
        session run-history session-export session-fork-offer compare compare-runs branches
        transcript inputs-unfold inputs-tool inputs-picture turn-picture next-problem
        portability portability-refresh +portability-locate
        exchange exchange-request exchange-frames exchange-reply exchange-findings exchange-timeline exchange-code
        exchange-rows exchange-seek exchange-replay exchange-download exchange-download-frame
        exchange-tool-runs exchange-download-tool-run
    """,
    "viewer with an account": "+session-fork",
    "owner": """
        +session-rename +session-duplicate +session-delete +share +link-create +link-revoke +link-allow +present
        +session-redraw +session-stop +run-start +run-stop +lane-stop +run-restore +exchange-retry +capture-dialect
        +lane-add lane lane-preview +lane-save +lane-clone +lane-remove +lane-restore +lane-models
        +portability-as-authored
        +prompt-save prompt-unfold prompt-tool-choice tool-mock +tool-mock-save +tool-mock-remove
        +continue-all +continue branch hand-off +hand-off-typed +branch-preview +branch-unfold +branch-send
        +call-run tool-run +tool-run-start +tool-run-stop tool-run-result +tool-allow +tool-run-mock
        +files-attach held-picture +result-preview result-text
        tools-import +tools-import-preview +tools-import-add +tools-import-undo
        +tools-import-server +tools-reload +tools-reload-apply
        tool-export tool-export-preview tool-export-download
        +tool-add +tool-switch +tool-restore tool-field tool +tool-save +tool-duplicate +tool-delete
        tool-marks +tool-fix +tool-undo tool-changes +tool-revert +tool-forget-import
        taps +tap-add +tap-close +taps-pause +recording-clear +exchange-open search-offer +search-start
        +server-tool-remove +server-tool-restore
        +expect-this expectation +expectation-save +expectation-clear repeat-plan +repeat-start
        cases cases-list cases-export +cases-clear +cases-preview +cases-add +case-from-prompt case-offer
        +case-from-turn case +case-save +case-delete +case-use +case-expectation-save
        cases-plan +cases-start rest-plan +rest-start lane-price +lane-price-set exchange-price +exchange-price-set
    """,
}
RULE_OF = {
    ("POST" if entry.startswith("+") else "GET", entry.removeprefix("+")): rule
    for rule, entries in RULES.items()
    for entry in entries.split()
}


def find_routes(patterns=None, inherited=()):
    """Yield the name of each route that the site has, with the names of its arguments."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        arguments = (*inherited, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            yield from find_routes(pattern.url_patterns, arguments)
        else:
            yield pattern.name, arguments


def address_of(route, values):
    values = values | {"name": values.get("name", "request") if route == "exchange-download" else values["example"]}
    return reverse(route, kwargs={argument: values[argument] for argument in dict(find_routes())[route]})


def values_of(session):
    """Arguments for every route, from a session that has two runs and a link."""
    from playground.mcp.models import SavedServer
    from playground.sessions.examples import EXAMPLES

    # No route in the table contacts it.
    saved_server, _ = SavedServer.objects.get_or_create(owner_id=session.owner_id, url="http://127.0.0.1:1/mcp")
    exchange = session.runs.get(number=2).exchanges.earliest("id")
    names = {"server_name": "Tools", "tool_name": "get_weather", "entry_id": session.draft.tools[0].id}
    tool_run, _ = session.tool_runs.get_or_create(exchange=exchange, ending="cancelled", defaults=names)
    lane, link = session.draft.lanes[0], session.links.earliest("id")
    return {
        "key": session.id,
        "token": link.token,
        "link_id": link.id,
        "user_id": session.owner_id,
        "lane_id": lane.id,
        "connection_id": lane.connection.removeprefix("saved:"),
        "entry_id": session.draft.tools[0].id,
        "tool": session.draft.tools[0].tool.name,
        "exchange_id": exchange.id,
        "case_id": session.draft.cases[0].id if session.draft.cases else "none",
        "tap_id": 1,
        "server_id": saved_server.id,
        "position": 0,
        "tool_run_id": tool_run.id,
        "number": 2,
        "other": 1,
        "example": next(iter(EXAMPLES)),
    }
