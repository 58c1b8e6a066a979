import re

from tests.support.sessions import HTMX


def token_in(response):
    """The token in the dialog's field."""
    assert response.status_code == 200, response.text
    return re.search(r'id="share-link"[^>]* value="[^"]+/s/(\w+)/"', response.text)[1]


def share(client, session):
    return token_in(client.post(f"/s/{session.id}/share/", headers=HTMX))


def new_link(client, session, **options):
    return token_in(client.post(f"/s/{session.id}/links/", options, headers=HTMX))


def revoke(client, session, token):
    return client.post(f"/s/{session.id}/links/{session.links.get(token=token).id}/revoke/", headers=HTMX)
