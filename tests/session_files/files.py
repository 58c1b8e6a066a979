"""Session files for tests, and a visit to every page of a session."""

import json
from itertools import product
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import get_resolver

from playground.runs.models import Exchange
from playground.sessions.models import Session
from tests.support.sessions import HTMX
from translators.pointers import resolve_pointer

RELEASES = Path(__file__).parents[1] / "fixtures" / "releases"
FIRST_RELEASE = RELEASES / "0.1.0.toolwire.json"


def sample():
    """Two runs. The first has three lanes and a second turn; the second is a repeat."""
    return json.loads(FIRST_RELEASE.read_bytes())


def changed(document, changes):
    for pointer, value in changes.items():
        parent, _, step = pointer.rpartition("/")
        holder = resolve_pointer(document, parent)
        holder[int(step) if isinstance(holder, list) else step] = value
    return document


def leaves(value, pointer=""):
    if value and isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{pointer}/{step}")
    else:
        yield pointer, value


def upload(client, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return client.post("/sessions/import/", {"file": SimpleUploadedFile("bug.json", data)})


def import_file(client, content):
    response = upload(client, content)
    assert response.status_code == 302, response.context["error"]
    return Session.objects.get(id=response.url.split("/")[2])


def export(client, key, query=""):
    response = client.get(f"/s/{key}/export/{query}")
    assert response.status_code == 200, response.content
    return response.content


def addresses(session, key):
    """Each route under the session, filled in with what the session holds."""
    numbers = list(session.runs.values_list("number", flat=True))
    values = {
        "key": [key],
        "exchange_id": list(Exchange.objects.filter(run__session=session).values_list("id", flat=True))[:4],
        "number": numbers,
        "other": numbers,
        "lane_id": [lane.id for lane in session.draft.lanes],
        "entry_id": [entry.id for entry in session.draft.tools],
    }
    yield from (f"/s/{key}/?run={number}" for number in numbers)
    for name, (forms, *_) in get_resolver().reverse_dict.items():
        template, parameters = forms[0]
        if isinstance(name, str) and template.startswith("s/"):
            for chosen in product(*(values.get(parameter, ["1"]) for parameter in parameters)):
                yield "/" + template % dict(zip(parameters, chosen, strict=True))


def every_page(client, session, key):
    """The text of each page that answers a GET. The test client raises whatever a view does."""
    responses = {address: client.get(address, headers=HTMX) for address in addresses(session, key)}
    return {
        address: response.getvalue().decode(errors="replace")
        for address, response in responses.items()
        if response.status_code == 200 and response["Content-Type"].startswith("text/html")
    }
