"""API keys, and who a request comes from."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam, func, or_, select

from bhived_server.errors import HiveError, RequestError
from bhived_server.storage.database import Database
from bhived_server.storage.tables import PUBLIC, keys, now
from bhived_spec import HIVE_KEY_PREFIX


@dataclass(frozen=True)
class Caller:
    author: str
    team: str
    """Where this caller's writes land."""

    @property
    def readable_teams(self) -> list[str]:
        return [PUBLIC] if self.team == PUBLIC else [self.team, PUBLIC]


LOCAL = Caller(author="local", team="local")
"""Whoever holds the database itself: an embedded hive, or an import."""

NOBODY = Caller(author="", team=PUBLIC)
"""The caller of an operation that needs no key."""

_BY_DIGEST = select(keys.c.id, keys.c.team).where(keys.c.digest == bindparam("digest"), keys.c.revoked_at.is_(None))


def checked_team(team: str) -> str:
    if not re.fullmatch(r"\w([\w .-]{0,62}\w)?", team):
        raise HiveError("a team's name has 1 to 64 letters and digits, with spaces, '.', '-' or '_' inside")
    return team


def digest(key: str) -> str:
    """Keys are long and random, so a fast hash is enough."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def create_key(database: Database, team: str, *, name: str = "", prefix: str = HIVE_KEY_PREFIX) -> str:
    key = prefix + secrets.token_hex(24)
    row = {"id": secrets.token_hex(6), "digest": digest(key), "team": team, "name": name}
    with database.write() as transaction:
        transaction.connection.execute(keys.insert().values(**row, created_at=now()))
    return key


def list_keys(database: Database) -> list[dict[str, Any]]:
    shown = select(*keys.c["id", "team", "name", "created_at", "revoked_at"]).order_by(keys.c.created_at)
    with database.read() as connection:
        return [dict(row) for row in connection.execute(shown).mappings()]


def revoke_key(database: Database, id_or_key: str) -> str:
    """Returns the key's id."""
    revoke = (
        keys.update()
        .where(or_(keys.c.id == id_or_key, keys.c.digest == digest(id_or_key)))
        .values(revoked_at=func.coalesce(keys.c.revoked_at, now()))
        .returning(keys.c.id)
    )
    with database.write() as transaction:
        key_id = transaction.connection.scalar(revoke)
    if key_id is None:
        raise HiveError("there is no such key; `bhived keys list` shows their ids")
    return str(key_id)


def authenticate(database: Database, key: str) -> Caller:
    """Asks the database each time, so that a revocation holds at once on every replica."""
    if not key:
        raise RequestError(401, "Send an API key in the X-API-Key header.")
    with database.read() as connection:
        row = connection.execute(_BY_DIGEST, {"digest": digest(key)}).first()
    if row is None:
        raise RequestError(403, "This API key is unknown or revoked.")
    return Caller(author=row.id, team=row.team)
