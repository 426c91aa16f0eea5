"""Making, listing, revoking and rotating keys."""

import secrets
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from typing import Any, TypeAlias

from sqlalchemy import Connection, Select, or_, select

from bhived_server.errors import HiveError, RequestError
from bhived_server.keys import changes
from bhived_server.keys.callers import LOCAL, Caller, digest, not_allowed, operator
from bhived_server.storage.database import Database
from bhived_server.storage.tables import PUBLIC, keys, now
from bhived_spec import HIVE_KEY_PREFIX, INPUTS, PUBLIC_KEY_PREFIX, TEAM_KEY_PREFIX, Role

Key: TypeAlias = dict[str, Any]
"""As the API shows it. Only a key that has just been made has its `secret`."""

_LONGEST_NAME = INPUTS["create_key"]["properties"]["name"]["maxLength"]
_REPEAT_SECONDS = 60
_SHOWN = select(*(column for column in keys.c if column is not keys.c.digest))


def create_key(database: Database, team: str, *, prefix: str = HIVE_KEY_PREFIX, **rights: Any) -> str:
    """Make a key as the holder of the database. Returns its secret."""
    secret = None if prefix == HIVE_KEY_PREFIX else prefix + secrets.token_hex(24)
    with database.write() as transaction:
        return str(create(transaction.connection, operator(team), secret=secret, **rights)["secret"])


def new_secret(team: str, seed: str = "") -> str:
    """Random, unless it is to follow from a `seed` that is itself secret."""
    prefix = PUBLIC_KEY_PREFIX if team == PUBLIC else TEAM_KEY_PREFIX
    return prefix + (digest(seed)[:48] if seed else secrets.token_hex(24))


def create(
    connection: Connection,
    caller: Caller,
    name: str = "",
    role: Role = "writer",
    reads: Sequence[str] = (),
    expires_in: float = 0,
    secret: str | None = None,
) -> Key:
    """Repeating it with the same `secret` makes no second key."""
    if earlier := _just_made(connection, secret):
        return earlier
    name = plain_name(name)
    if len(name) > _LONGEST_NAME:
        raise HiveError(f"a key's name has at most {_LONGEST_NAME} characters")
    if name.casefold() == LOCAL.author:
        raise not_allowed(f"The name {LOCAL.author} is taken: it signs imports and embedded writes. Choose another.")
    rights = {"name": name, "author": name, "role": role, "reads": _others(caller, reads)}
    return _issue(connection, caller, "key.created", secret, expires_in, **rights)


def update(
    connection: Connection,
    caller: Caller,
    key_id: str,
    role: Role | None = None,
    reads: Sequence[str] | None = None,
    expires_in: float | None = None,
) -> Key:
    """None leaves a right as it is."""
    key = _another_key(connection, caller, key_id)
    rights = {
        "role": role or key["role"],
        "reads": key["reads"] if reads is None else _others(caller, reads),
        "expires_at": key["expires_at"] if expires_in is None else end_of(expires_in),
    }
    connection.execute(keys.update().filter_by(id=key["id"]).values(rights))
    changes.record(connection, caller, "key.updated", key["id"])
    return key | rights


def revoke(connection: Connection, caller: Caller, key_id: str) -> Key:
    key = _another_key(connection, caller, key_id)
    if not key["revoked_at"]:
        key["revoked_at"] = now()
        connection.execute(keys.update().filter_by(id=key["id"]).values(revoked_at=key["revoked_at"]))
        changes.record(connection, caller, "key.revoked", key["id"])
    return key


def rotate(connection: Connection, caller: Caller, key_id: str, secret: str | None = None) -> Key:
    """Revoke a key, if it still works, and make its successor, which lasts as long as it was to."""
    if earlier := _just_made(connection, secret):
        return earlier
    old = revoke(connection, caller, key_id)
    rights = {name: old[name] for name in ("name", "author", "role")} | {"reads": _others(caller, old["reads"])}
    start, end = (datetime.fromisoformat(old[name] or old["created_at"]) for name in ("created_at", "expires_at"))
    return _issue(connection, caller, "key.rotated", secret, (end - start).total_seconds(), **rights)


def list_keys(connection: Connection, team: str | None = None) -> list[Key]:
    """Of one team, or of all."""
    listed = _SHOWN if team is None else _SHOWN.where(keys.c.team == team)
    return [dict(row) for row in connection.execute(listed.order_by(keys.c.created_at)).mappings()]


def find(connection: Connection, key_id: str) -> Key:
    """In any team, so this is for the holder of the database alone."""
    if row := connection.execute(_named(key_id)).mappings().first():
        return dict(row)
    raise HiveError("there is no such key; `bhived keys list` shows their ids")


def insert(connection: Connection, team: str, key_digest: str, expires_in: float, **rights: Any) -> Key:
    key_id = secrets.token_hex(6)
    key = rights | {"id": key_id, "author": rights["author"] or key_id, "team": team, "created_at": now()}
    key |= {"expires_at": end_of(expires_in), "last_used_at": None, "revoked_at": None}
    connection.execute(keys.insert(), key | {"digest": key_digest})
    return key


def end_of(seconds: float) -> str | None:
    """When a key ends that lasts so long from now. With 0 it never does."""
    return now(hours_ago=-seconds / 3600) if seconds else None


def plain_name(name: str) -> str:
    """Names that look the same are one author, so invisible characters and Unicode composition must not count."""
    visible = (each for each in unicodedata.normalize("NFC", name) if each.isprintable() or each.isspace())
    return " ".join("".join(visible).split())


def _another_key(connection: Connection, caller: Caller, key_id: str) -> Key:
    row = connection.execute(_named(key_id).filter_by(team=caller.team)).mappings().first()
    if row is None:
        raise RequestError(404, "There is no such key.")
    if row["id"] == caller.key_id:
        raise not_allowed("A key cannot change or revoke itself, which could lock the team out. Use another admin key.")
    return dict(row)


def _named(key_id: str) -> Select[Any]:
    """Whoever has only a key's secret names it by its digest, so that the secret is in no address."""
    return _SHOWN.where(or_(keys.c.id == key_id, keys.c.digest == key_id))


def _others(caller: Caller, teams: Sequence[str]) -> list[str]:
    """The other teams that a key is to read. An admin sees the key's secret, so it may pass on only its own reach."""
    others = [team for team in dict.fromkeys(teams) if team != caller.team]
    if caller.key_id and not set(others) <= set(caller.reads):
        raise not_allowed("A key cannot give access to a team that it does not read. The hive's operator can.")
    return others


def _issue(
    connection: Connection, caller: Caller, action: str, secret: str | None, expires_in: float, **rights: Any
) -> Key:
    secret, maker = secret or new_secret(caller.team), caller.author if caller.key_id else None
    key = insert(connection, caller.team, digest(secret), expires_in, created_by=maker, **rights)
    changes.record(connection, caller, action, key["id"])
    return key | {"secret": secret}


def _just_made(connection: Connection, secret: str | None) -> Key | None:
    """Its secret is shown again only to a request that was sent twice, and not to a page that is reloaded later."""
    row = connection.execute(_SHOWN.where(keys.c.digest == digest(secret or ""))).mappings().first()
    if row and (row["revoked_at"] or row["created_at"] < now(hours_ago=_REPEAT_SECONDS / 3600)):
        raise RequestError(409, f"This form has already made the key {row['id']}, so no other was made.")
    return {**row, "secret": secret} if row else None
