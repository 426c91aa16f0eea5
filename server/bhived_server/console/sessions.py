"""Who a browser's cookie stands for. A cookie is a random token, and never holds a key."""

import secrets
import threading
from typing import Protocol

from sqlalchemy import ColumnElement, Connection, select

from bhived_server.errors import RequestError
from bhived_server.keys import NOBODY, Caller, authenticate, digest, people
from bhived_server.keys.callers import holder_of
from bhived_server.storage.database import Database
from bhived_server.storage.tables import keys, now, sessions

SESSION_DAYS = 7


def new_token() -> str:
    return secrets.token_urlsafe(32)


class Sessions(Protocol):
    def begin(self, secret: str, token: str) -> None:
        """Makes `token` stand for a session. Raises `RequestError` if the secret opens none."""

    def holder(self, token: str) -> Caller:
        """`NOBODY` if there is no such session."""

    def end(self, token: str) -> None: ...


class KeySessions:
    """They are stored, as hashes, so they hold on every replica and across restarts."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, secret: str, token: str) -> None:
        if not secret:
            raise RequestError(422, "Paste your key.")
        caller = authenticate(self._database, secret)
        with self._database.write() as transaction:
            _insert(transaction.connection, token, caller.key_id)

    def begin_for(self, person: Caller, account: str, token: str, most_seconds: int) -> None:
        with self._database.write() as transaction:
            key_id = people.admit(transaction.connection, person, account, min(most_seconds, SESSION_DAYS * 86400))
            _insert(transaction.connection, token, key_id)

    def holder(self, token: str) -> Caller:
        """The key is read anew for each request, so revoking it or changing its role takes effect at once."""
        its_key = select(sessions.c.key_id).where(sessions.c.digest == digest(token), ~_has_expired())
        caller = holder_of(self._database, keys.c.id.in_(its_key))
        return caller if caller and not caller.has_expired else NOBODY

    def end(self, token: str) -> None:
        with self._database.write() as transaction:
            transaction.connection.execute(sessions.delete().filter_by(digest=digest(token)))


def _insert(connection: Connection, token: str, key_id: str | None) -> None:
    connection.execute(sessions.delete().where(_has_expired()))
    connection.execute(sessions.insert(), {"digest": digest(token), "key_id": key_id, "created_at": now()})


def _has_expired() -> ColumnElement[bool]:
    return sessions.c.created_at < now(hours_ago=24 * SESSION_DAYS)


class LinkSession:
    """The one session of a console on loopback, for the first browser that brings the link's code."""

    def __init__(self, caller: Caller) -> None:
        self.code = new_token()
        self._caller = caller
        self._unused = threading.Lock()  # Taken by the first browser, and never given back.
        self._token_digest: str | None = None

    def begin(self, secret: str, token: str) -> None:
        if digest(secret) != digest(self.code) or not self._unused.acquire(blocking=False):
            raise RequestError(403, "This link has been used already, or is not complete.")
        self._token_digest = digest(token)

    def holder(self, token: str) -> Caller:
        return self._caller if digest(token) == self._token_digest else NOBODY

    def end(self, token: str) -> None:
        if digest(token) == self._token_digest:
            self._token_digest = None
