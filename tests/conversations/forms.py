"""Reads a page as a browser would, so that tests post the fields that the templates really hold."""

from html import unescape
from html.parser import HTMLParser

from django.utils.html import strip_tags

from tests.support.sessions import HTMX


class _Fields(HTMLParser):
    def __init__(self, form_id):
        super().__init__()
        self.values, self._form_id = {}, form_id
        self._form = self._select = self._textarea = None

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        name = attributes.get("name") if attributes.get("form", self._form) == self._form_id else None
        if tag == "form":
            self._form = attributes.get("id")
        elif tag == "select":
            self._select = name
        elif tag == "option" and self._select and (self._select not in self.values or "selected" in attributes):
            self.values[self._select] = attributes["value"]
        elif tag == "textarea" and name:
            self._textarea, self.values[name] = name, ""
        elif (
            tag == "input" and name and ("checked" in attributes or attributes.get("type") not in ("checkbox", "radio"))
        ):
            self.values[name] = attributes.get("value", "on")

    def handle_data(self, data):
        if self._textarea:
            self.values[self._textarea] = data.replace("\r\n", "\n").removeprefix("\n")

    def handle_endtag(self, tag):
        self._select = None if tag == "select" else self._select
        self._form = None if tag == "form" else self._form
        self._textarea = None


def fields_of(response, form_id):
    parser = _Fields(form_id)
    parser.feed(response.text)
    assert parser.values, f"there is no form {form_id}"
    return parser.values


def words_of(response):
    return " ".join(unescape(strip_tags(response.text.replace("><", "> <"))).split())


class Visit:
    """One session, by addresses relative to it."""

    def __init__(self, client, session):
        self._client, self.session = client, session

    def page(self):
        return self._client.get(f"/s/{self.session.id}/")

    def get(self, address):
        return self._client.get(f"/s/{self.session.id}/{address}", headers=HTMX)

    def post(self, address, data=None):
        return self._client.post(f"/s/{self.session.id}/{address}", data, headers=HTMX)

    @property
    def draft(self):
        self.session.refresh_from_db()
        return self.session.draft

    @property
    def exchanges(self):
        return list(self.session.runs.latest("number").exchanges.order_by("id"))
