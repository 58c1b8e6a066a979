"""The session page's websocket."""

from typing import Any

from django.http import QueryDict
from django.urls import path, re_path

from playground.pages.board.board import read_run_number
from playground.pages.board.renderer import BoardSubject
from playground.pages.live.consumer import RoomConsumer


class BoardConsumer(RoomConsumer):
    def read_subject(self, query: QueryDict) -> BoardSubject:
        return BoardSubject(read_run_number(query))


_application: Any = BoardConsumer.as_asgi()
websocket_urlpatterns: list[Any] = [path("s/<slug:key>/live/", _application), re_path("", _application)]
