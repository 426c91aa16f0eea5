"""Who a request comes from."""

import hashlib
import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from sqlalchemy import ColumnElement, select

from bhived_server.errors import HiveError, RequestError, coded
from bhived_server.storage.database import Database, State
from bhived_server.storage.tables import PUBLIC, keys, now
from bhived_spec import LIMITS, Role


@dataclass(frozen=True)
class Caller:
    author: str
    """What its lessons and votes are signed with. It is unique only within the team."""
    team: str
    """Where its writes land. The role holds for this team alone."""
    role: Role = "reader"
    reads: tuple[str, ...] = ()
    key_id: str | None = None
    expires_at: str | None = None

    @property
    def holder(self) -> str:
        """Tells keys apart, and in an embedded hive is the author."""
        return self.key_id or self.author

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= now()

    @property
    def expires_soon(self) -> bool:
        return self.expires_at is not None and self.expires_at <= now(hours_ago=-24 * LIMITS["key_warning_days"])

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"

    @property
    def private_teams(self) -> list[str]:
        """The teams whose lessons it reads, its own first."""
        return [team for team in (self.team, *self.reads) if team != PUBLIC]

    @property
    def readable_teams(self) -> list[str]:
        """Those and the public lessons. If several of them have a lesson with some id, the first one's is meant."""
        return list(dict.fromkeys((self.team, *self.reads, PUBLIC)))


def operator(team: str) -> Caller:
    """Whoever holds the database itself, and so needs no key: an embedded hive, or a command with `--db`."""
    return Caller(author="local", team=team, role="admin")


LOCAL = operator("local")

NOBODY = Caller(author="", team=PUBLIC)
"""The caller of an operation that needs no key."""

_UNREVOKED_KEYS = select(*keys.c["author", "team", "role", "reads", "id", "expires_at"]).where(
    keys.c.revoked_at.is_(None)
)
_callers: WeakKeyDictionary[Database, dict[str, tuple[State, Caller]]] = WeakKeyDictionary()
"""The holders of keys, by digest, each with the state that its database was in when it was looked up."""


def authenticate(database: Database, key: str) -> Caller:
    """An answer is reused only until the database's next change, so a revocation holds at once on every replica."""
    if not key:
        raise RequestError(401, "Send an API key in the X-API-Key header.")
    state, key_digest, known = database.state(), digest(key), _callers.setdefault(database, {})
    earlier = known.get(key_digest)
    caller = earlier[1] if earlier and earlier[0] == state else holder_of(database, keys.c.digest == key_digest)
    if caller is None:
        raise RequestError(403, "This API key is unknown or revoked.")
    if caller.has_expired:
        ended = f"This API key expired on {str(caller.expires_at)[:10]}."
        raise RequestError(403, f"{ended} Get a new one with `bhived login`, or from your team's admin.")
    known[key_digest] = state, caller
    return caller


def holder_of(database: Database, which_key: ColumnElement[bool]) -> Caller | None:
    """None if there is no such key, or it is revoked. It may have expired."""
    with database.read() as connection:
        key = connection.execute(_UNREVOKED_KEYS.where(which_key)).first()
    return Caller(key.author, key.team, key.role, tuple(key.reads), key.id, key.expires_at) if key else None


def not_allowed(message: str) -> RequestError:
    """The key works, but it may not do this."""
    return coded(403, "not_allowed", message)


def digest(key: str) -> str:
    """Keys are long and random, so a fast hash is enough."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def checked_team(team: str) -> str:
    if not re.fullmatch(r"\w([\w .-]{0,62}\w)?", team):
        raise HiveError("a team's name has 1 to 64 letters and digits, with spaces, '.', '-' or '_' inside")
    return team
