"""Making, listing, revoking and rotating keys."""

import secrets
import unicodedata
from collections.abc import Sequence
from typing import Any, TypeAlias

from sqlalchemy import Connection, or_, select

from bhived_server.errors import HiveError, RequestError
from bhived_server.keys import changes
from bhived_server.keys.callers import Caller, digest, not_allowed, operator
from bhived_server.storage.database import Database
from bhived_server.storage.tables import PUBLIC, keys, now
from bhived_spec import HIVE_KEY_PREFIX, INPUTS, PUBLIC_KEY_PREFIX, TEAM_KEY_PREFIX, Role

Key: TypeAlias = dict[str, Any]
"""As the API shows it. Only a key that has just been made has its `secret`."""

_LONGEST_NAME = INPUTS["create_key"]["properties"]["name"]["maxLength"]
_SHOWN = select(*(column for column in keys.c if column is not keys.c.digest))


def create_key(
    database: Database,
    team: str,
    *,
    name: str = "",
    role: Role = "writer",
    reads: Sequence[str] = (),
    prefix: str = HIVE_KEY_PREFIX,
) -> str:
    """Make a key as the holder of the database. Returns its secret."""
    with database.write() as transaction:
        return str(create(transaction.connection, operator(team), name, role, reads, prefix=prefix)["secret"])


def create(
    connection: Connection,
    caller: Caller,
    name: str,
    role: Role,
    reads: Sequence[str] = (),
    prefix: str = HIVE_KEY_PREFIX,
) -> Key:
    name = _plain(name)
    if len(name) > _LONGEST_NAME:
        raise HiveError(f"a key's name has at most {_LONGEST_NAME} characters")
    key = _issue(connection, caller, prefix, name=name, author=name, role=role, reads=_others(caller, reads))
    changes.record(connection, caller, "key.created", key["id"])
    return key


def update(connection: Connection, caller: Caller, key_id: str, role: Role | None, reads: Sequence[str] | None) -> Key:
    """None leaves a right as it is."""
    key = _another_key(connection, caller, key_id)
    rights = {"role": role or key["role"], "reads": _others(caller, key["reads"] if reads is None else reads)}
    connection.execute(keys.update().filter_by(id=key_id).values(rights))
    changes.record(connection, caller, "key.updated", key_id)
    return key | rights


def revoke(connection: Connection, caller: Caller, key_id: str) -> Key:
    key = _another_key(connection, caller, key_id)
    if not key["revoked_at"]:
        key["revoked_at"] = now()
        connection.execute(keys.update().filter_by(id=key_id).values(revoked_at=key["revoked_at"]))
        changes.record(connection, caller, "key.revoked", key_id)
    return key


def rotate(connection: Connection, caller: Caller, key_id: str) -> Key:
    """Revoke a key, if it still works, and make its successor."""
    old = revoke(connection, caller, key_id)
    rights = {name: old[name] for name in ("name", "author", "role")} | {"reads": _others(caller, old["reads"])}
    new = _issue(connection, caller, HIVE_KEY_PREFIX, **rights)
    changes.record(connection, caller, "key.rotated", new["id"])
    return new


def list_keys(connection: Connection, team: str | None = None) -> list[Key]:
    """Of one team, or of all."""
    listed = _SHOWN if team is None else _SHOWN.where(keys.c.team == team)
    return [dict(row) for row in connection.execute(listed.order_by(keys.c.created_at)).mappings()]


def find(connection: Connection, id_or_secret: str) -> Key:
    """In any team, so this is for the holder of the database alone."""
    matches = or_(keys.c.id == id_or_secret, keys.c.digest == digest(id_or_secret))
    if row := connection.execute(_SHOWN.where(matches)).mappings().first():
        return dict(row)
    raise HiveError("there is no such key; `bhived keys list` shows their ids")


def _plain(name: str) -> str:
    """Names that look the same are one author, so invisible characters and Unicode composition must not count."""
    visible = (each for each in unicodedata.normalize("NFC", name) if each.isprintable() or each.isspace())
    return " ".join("".join(visible).split())


def _another_key(connection: Connection, caller: Caller, key_id: str) -> Key:
    if key_id == caller.key_id:
        raise not_allowed("A key cannot revoke or rotate itself, which could lock the team out. Use another admin key.")
    if row := connection.execute(_SHOWN.filter_by(id=key_id, team=caller.team)).mappings().first():
        return dict(row)
    raise RequestError(404, "There is no such key.")


def _others(caller: Caller, teams: Sequence[str]) -> list[str]:
    """The other teams that a key is to read. An admin sees the key's secret, so it may pass on only its own reach."""
    others = [team for team in dict.fromkeys(teams) if team != caller.team]
    if caller.key_id and not set(others) <= set(caller.reads):
        raise not_allowed("A key cannot give access to a team that it does not read. The hive's operator can.")
    return others


def _issue(connection: Connection, caller: Caller, prefix: str, **rights: Any) -> Key:
    if prefix == HIVE_KEY_PREFIX:
        prefix = PUBLIC_KEY_PREFIX if caller.team == PUBLIC else TEAM_KEY_PREFIX
    key_id, secret = secrets.token_hex(6), prefix + secrets.token_hex(24)
    key = rights | {"id": key_id, "author": rights["author"] or key_id, "team": caller.team, "created_at": now()}
    connection.execute(keys.insert(), key | {"digest": digest(secret)})
    return key | {"last_used_at": None, "revoked_at": None, "secret": secret}
