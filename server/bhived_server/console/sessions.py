"""Who a browser's cookie stands for. A cookie is a random token, and never holds a key."""

import secrets
import threading
from typing import Protocol

from sqlalchemy import ColumnElement, select

from bhived_server.errors import RequestError
from bhived_server.keys import NOBODY, Caller, authenticate, digest
from bhived_server.keys.callers import holder_of
from bhived_server.storage.database import Database
from bhived_server.storage.tables import keys, now, sessions

SESSION_DAYS = 7


def new_token() -> str:
    return secrets.token_urlsafe(32)


class Sessions(Protocol):
    def begin(self, secret: str) -> str:
        """The token of a new session. Raises `RequestError` if the secret opens none."""

    def holder(self, token: str) -> Caller:
        """`NOBODY` if there is no such session."""

    def end(self, token: str) -> None: ...


class KeySessions:
    """Opened with an API key. They are stored, as hashes, so they hold on every replica and across restarts."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, secret: str) -> str:
        if not secret:
            raise RequestError(422, "Paste your key.")
        caller, token = authenticate(self._database, secret), new_token()
        with self._database.write() as transaction:
            session = {"digest": digest(token), "key_id": caller.key_id, "created_at": now()}
            transaction.connection.execute(sessions.delete().where(_has_expired()))
            transaction.connection.execute(sessions.insert(), session)
        return token

    def holder(self, token: str) -> Caller:
        """The key is read anew for each request, so revoking it or changing its role takes effect at once."""
        its_key = select(sessions.c.key_id).where(sessions.c.digest == digest(token), ~_has_expired())
        caller = holder_of(self._database, keys.c.id.in_(its_key))
        return caller if caller and not caller.has_expired else NOBODY

    def end(self, token: str) -> None:
        with self._database.write() as transaction:
            transaction.connection.execute(sessions.delete().filter_by(digest=digest(token)))


def _has_expired() -> ColumnElement[bool]:
    return sessions.c.created_at < now(hours_ago=24 * SESSION_DAYS)


class LinkSession:
    """The one session of a console on loopback, for the first browser that brings the link's code."""

    def __init__(self, caller: Caller) -> None:
        self.code = new_token()
        self._caller = caller
        self._unused = threading.Lock()  # Taken by the first browser, and never given back.
        self._token_digest: str | None = None

    def begin(self, secret: str) -> str:
        if digest(secret) != digest(self.code) or not self._unused.acquire(blocking=False):
            raise RequestError(403, "This link has been used already, or is not complete.")
        token = new_token()
        self._token_digest = digest(token)
        return token

    def holder(self, token: str) -> Caller:
        return self._caller if digest(token) == self._token_digest else NOBODY

    def end(self, token: str) -> None:
        if digest(token) == self._token_digest:
            self._token_digest = None
