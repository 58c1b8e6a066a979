"""A file that a release exported imports, and exports again with every field in its place."""

import json

import jsonschema_rs
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.compatibility.releases import RELEASES, assert_holds_all_of, recorded
from tests.compatibility.using import export
from tests.fixtures.releases.write import SCHEMA

each_file = pytest.mark.parametrize("name", sorted(path.name for path in RELEASES.glob("*.toolwire.json")))


def import_file(client, name):
    response = client.post("/sessions/import/", {"file": SimpleUploadedFile(name, (RELEASES / name).read_bytes())})
    assert response.status_code == 302, response.text
    return response.url.split("/")[2]


@pytest.mark.django_db(transaction=True)
@each_file
def test_a_released_file_opens_whole(client, name):
    key = import_file(client, name)
    assert_holds_all_of(export(client, key), recorded(name))
    for run in recorded(name)["runs"]:
        page = client.get(f"/s/{key}/?run={run['number']}").text
        assert [each["id"] for each in run["exchanges"] if each["lane"]["model"] not in page] == []


@pytest.mark.django_db(transaction=True)
def test_a_released_failure_is_shown(client):
    assert "Simulated rate limit" in client.get(f"/s/{import_file(client, '0.1.0.toolwire.json')}/?run=1").text


def test_the_published_schema_is_current(client):
    served = client.get("/sessions/schema.json").json()
    assert json.loads(SCHEMA.read_text()) == served, "Write it again: see docs/session-file.md."


@each_file
def test_another_validator_agrees_with_the_published_schema(name):
    validator, file = jsonschema_rs.validator_for(json.loads(SCHEMA.read_text())), recorded(name)
    assert validator.is_valid(file)
    file["inputs"]["lanes"][0]["connection"] = "saved:abc"
    assert not validator.is_valid(file)
