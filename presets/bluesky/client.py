"""XRPC calls under a session that is kept between calls, because Bluesky rations logins."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from _supertool import Context, OpError
from presets._shared import cachefile
from presets._shared.publish.listing import paged
from presets._shared.publish.service import Data, Rejected, accepted, encoded, endpoint, exchange, needed, with_query

SESSION_FORMAT = 1
_STALE_TOKEN = ("ExpiredToken", "InvalidToken", "AuthenticationRequired")
_LOGIN_FIX = "check BLUESKY_HANDLE and BLUESKY_APP_PASSWORD"


class Session(NamedTuple):
    did: str
    access: str
    refresh: str


class Client:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._server = endpoint(ctx, "BLUESKY_SERVICE_URL", "https://bsky.social")
        self.handle = needed("BLUESKY_HANDLE", "your handle, such as example.bsky.social").removeprefix("@")
        self._password = needed("BLUESKY_APP_PASSWORD", "an app password from Bluesky's settings")
        # A token is only ever shown to the server that issued it.
        self._label = (SESSION_FORMAT, self._server, self.handle)
        folder = ctx.cache_dir("bluesky-session")
        self._file = folder and os.path.join(folder, cachefile.file_name(f"{self._server} {self.handle}"))
        kept = cachefile.recall(self._file, self._label) if self._file else None
        self._current = Session(*kept) if kept else None

    @property
    def did(self) -> str:
        return self._session().did

    def url(self, method: str) -> str:
        return f"{self._server}/xrpc/{method}"

    def get(self, method: str, **query: object) -> Data:
        return self.request(with_query(self.url(method), query))

    def pages(self, method: str, key: str, **query: object) -> Iterator[Data]:
        def fetch(cursor: str) -> tuple[list[Data], str]:
            page = self.get(method, **query, cursor=cursor)
            return page[key].items, page["cursor"].optional

        return paged(fetch)

    def request(self, url: str, body: bytes | None = None) -> Data:
        """A request that was turned down for its token had no effect, so it goes once more with a fresh one."""
        session = self._session()
        try:
            return self._send(url, session.access, body)
        except Rejected as refusal:
            if refusal.code not in _STALE_TOKEN:
                raise
        return self._send(url, self._renew(session).access, body)

    def _send(self, url: str, token: str, body: bytes | None) -> Data:
        headers = {"authorization": f"Bearer {token}"} if token else {}
        return accepted("Bluesky", exchange(self._ctx, url, headers, body), _LOGIN_FIX)

    def _session(self) -> Session:
        return self._current or self._renew(None)

    def _renew(self, stale: Session | None) -> Session:
        try:
            answer = (stale and self._refreshed(stale)) or self._logged_in()
            self._current = Session(answer["did"].identifier, _token(answer["accessJwt"]), _token(answer["refreshJwt"]))
        except OpError as fault:
            raise Rejected(f"could not log in: {fault.problem}", fault.fix) from None
        if self._file:
            cachefile.keep(self._file, self._label, tuple(self._current))
        return self._current

    def _refreshed(self, stale: Session) -> Data | None:
        try:
            return self._send(self.url("com.atproto.server.refreshSession"), stale.refresh, b"")
        except Rejected as refusal:
            if refusal.code in _STALE_TOKEN:
                return None
            raise

    def _logged_in(self) -> Data:
        login = encoded({"identifier": self.handle, "password": self._password})
        return self._send(self.url("com.atproto.server.createSession"), "", login)


def _token(field: Data) -> str:
    """One that no header can hold must not be kept: every later call would fail on it."""
    if not isinstance(token := field.value, str) or not re.fullmatch(r"[!-~]+", token):
        raise field.unusable()
    return token
