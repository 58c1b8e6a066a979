"""A page's websocket. It only carries updates out: commands are HTTP requests, under CSRF protection."""

import asyncio
from contextlib import suppress
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.http import Http404, QueryDict

from playground.access.sessions import Access, open_session
from playground.base import database
from playground.pages.live.room import Room, Subject
from playground.pages.live.rooms import rooms
from playground.pages.live.viewer import ACCESS_ENDED, POLICY_VIOLATION, Viewer


class RoomConsumer(AsyncWebsocketConsumer):
    # The bus joins the channel layer once for the whole process.
    channel_layer_alias = "none"
    _room: Room | None = None

    def read_subject(self, access: Access, query: QueryDict) -> Subject:
        raise NotImplementedError

    async def connect(self) -> None:
        scope: Any = self.scope
        # Accepted first, because a refused handshake gives the page no code to tell it from a server that is down.
        await self.accept()
        try:
            access = await database.work(open_session, scope["user"], scope["url_route"]["kwargs"].get("key", ""))
        except Http404:
            await self.close(ACCESS_ENDED)
            return
        self._viewer = Viewer()
        subject = self.read_subject(access, QueryDict(scope["query_string"]))
        self._room = rooms.join(self._viewer, scope["user"], access, subject)
        self._pump = asyncio.create_task(self._deliver())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self._room:
            self._viewer.dismiss(POLICY_VIOLATION)

    async def disconnect(self, code: int) -> None:
        if self._room:
            self._pump.cancel()
            rooms.leave(self._viewer, self._room)

    async def _deliver(self) -> None:
        # The socket may close under a send; `disconnect` follows.
        with suppress(OSError, RuntimeError):
            while (message := await self._viewer.next_message()) is not None:
                await self.send(message)
            await self.close(self._viewer.close_code)
