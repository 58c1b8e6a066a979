"""What a user does with a session, over HTTP."""

import json

from tests.support.waiting import wait_until

HTMX = {"HX-Request": "true"}


def post(client, address, files=None, **data):
    response = client.post(address, data=data, files=files)
    assert response.status_code < 400, response.text
    return response


def upload(client, address, content):
    """Import a session file or open a capture, and return the new session's key."""
    response = post(client, address, {"file": ("upload", content)})
    assert response.is_redirect, response.text
    return response.headers["location"].split("/")[2]


def export(client, key):
    response = client.get(f"/s/{key}/export/")
    assert response.status_code == 200, response.text
    return response.content


def wait_for_exchanges(client, key, count):
    """Return the exchanges of the newest run, once that many have finished."""

    def finished():
        exchanges = json.loads(export(client, key))["runs"][-1]["exchanges"]
        return sum(each["ending"] == "finished" for each in exchanges) == count and exchanges

    return wait_until(finished)
