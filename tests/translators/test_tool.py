from collections.abc import Callable

import pytest
from pydantic import BaseModel, Field, RootModel

from translators.errors import InputError
from translators.tool import Tool


class GetHTTPStatus(BaseModel):
    """Ask a server how it is."""

    port: int = Field(80, ge=1, description="Where it listens.")


class Folder(BaseModel):
    folders: list["Folder"]


class Hook(BaseModel):
    run: Callable[[], None]


def test_a_model_keeps_its_constraints_and_descriptions():
    tool = Tool.from_model(GetHTTPStatus)
    assert (tool.name, tool.description) == ("get_http_status", "Ask a server how it is.")
    port = {"default": 80, "description": "Where it listens.", "minimum": 1, "title": "Port", "type": "integer"}
    assert tool.parameters == {"properties": {"port": port}, "title": "GetHTTPStatus", "type": "object"}


def test_name_and_description_can_be_given():
    tool = Tool.from_model(GetHTTPStatus, name="ping", description="Ping.")
    assert (tool.name, tool.description) == ("ping", "Ping.")


def test_a_recursive_model_has_an_object_root():
    schema = Tool.from_model(Folder).parameters
    assert (schema["type"], schema["required"], list(schema["$defs"])) == ("object", ["folders"], ["Folder"])


@pytest.mark.parametrize(
    ("model", "words"),
    [(GetHTTPStatus(), "not an instance"), (RootModel[int], "not an object"), (Hook, "no JSON Schema")],
)
def test_what_cannot_be_a_tool_is_refused(model, words):
    with pytest.raises(InputError, match=words):
        Tool.from_model(model)
