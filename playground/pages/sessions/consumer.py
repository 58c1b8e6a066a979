"""The session page's websocket."""

from typing import Any

from django.http import QueryDict
from django.urls import path, re_path

from playground.access.sessions import Access
from playground.pages.board.board import read_run_number
from playground.pages.board.renderer import BoardSubject
from playground.pages.live.consumer import RoomConsumer
from playground.pages.live.room import Subject
from playground.pages.shrinking.page import SearchSubject
from playground.pages.traffic.renderer import TrafficSubject
from playground.pages.traffic.selection import Selection
from playground.pages.trials import matrix


class SessionConsumer(RoomConsumer):
    def read_subject(self, access: Access, query: QueryDict) -> Subject:
        if not access.session.is_playground:
            return TrafficSubject(Selection.of(query)) if access.session.is_recording else SearchSubject()
        return BoardSubject(read_run_number(query), matrix.Selection.of(query))


_application: Any = SessionConsumer.as_asgi()
websocket_urlpatterns: list[Any] = [path("s/<slug:key>/live/", _application), re_path("", _application)]
