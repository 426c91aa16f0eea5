"""People who sign in with a company account, the keys that they get for it, and their removal."""

from typing import Any

from sqlalchemy import Connection, select

from bhived_server.errors import RequestError
from bhived_server.keys import changes, management
from bhived_server.keys.callers import Caller, digest, not_allowed
from bhived_server.storage.tables import keys, now, people, sessions

SIGN_IN = "(sign-in)"
"""The `created_by` of the keys that people get by signing in."""
_CONSOLE = "Console sign-in"


def admit(connection: Connection, person: Caller, account: str, seconds: float) -> str:
    """Someone whom the provider has vouched for. Returns the id of the key that their browser's session stands on."""
    known = select(people).filter_by(team=person.team)
    matches = connection.execute(known.where((people.c.account == account) | (people.c.author == person.author))).all()
    if any(each.removed_at for each in matches):
        raise not_allowed(f"An admin has removed {person.author} from this hive.")
    author = next((each.author for each in matches if each.account == account), person.author)
    _save(connection, person.team, author, account=account)

    # The provider has the last word on their role, also for the keys of their earlier sign-ins.
    own = {"team": person.team, "author": author, "created_by": SIGN_IN}
    connection.execute(keys.update().filter_by(**own, revoked_at=None).values(role=person.role))
    renewal = keys.update().filter_by(**own, revoked_at=None, name=_CONSOLE).returning(keys.c.id)
    if key_id := connection.scalar(renewal.values(expires_at=management.end_of(seconds))):
        return str(key_id)
    # Nobody is ever told this key's secret.
    return _give_key(
        connection,
        Caller(author, person.team, person.role),
        digest(management.new_secret(person.team)),
        _CONSOLE,
        seconds,
    )


def has_signed_in(connection: Connection, caller: Caller) -> bool:
    """With a company account, as opposed to with a key, which must not be able to outlive its own end."""
    return bool(connection.scalar(select(keys.c.id).filter_by(id=caller.key_id, created_by=SIGN_IN, name=_CONSOLE)))


def connect(connection: Connection, caller: Caller, key_digest: str, machine: str, seconds: float) -> None:
    """Lets the key work that `bhived login` has made up, and of which the hive sees only the digest."""
    if not has_signed_in(connection, caller):
        raise not_allowed("Sign in with your company account to connect a machine.")
    earlier = connection.execute(select(keys).filter_by(digest=key_digest)).first()
    if earlier is None:
        _give_key(connection, caller, key_digest, f"Login on {management.plain_name(machine)[:60]}", seconds)
    elif earlier.revoked_at or (earlier.team, earlier.author) != (caller.team, caller.author):
        raise RequestError(409, "This link has been used already. Run `bhived login` again.")


def remove(connection: Connection, caller: Caller, author: str) -> dict[str, Any]:
    if author == caller.author and caller.key_id:
        raise not_allowed("You cannot remove yourself, which could lock the team out. Ask another admin.")
    own = _keys_of(connection, caller.team, author)
    if author not in removed(connection, caller.team):
        changes.record(connection, caller, "person.removed", own[-1])
    _save(connection, caller.team, author, removed_at=now())
    connection.execute(keys.update().where(keys.c.id.in_(own), keys.c.revoked_at.is_(None)).values(revoked_at=now()))
    connection.execute(sessions.delete().where(sessions.c.key_id.in_(own)))
    return listing(connection, caller.team, author)


def readmit(connection: Connection, caller: Caller, author: str) -> dict[str, Any]:
    own = _keys_of(connection, caller.team, author)
    if author in removed(connection, caller.team):
        _save(connection, caller.team, author, removed_at=None)
        changes.record(connection, caller, "person.readmitted", own[-1])
    return listing(connection, caller.team, author)


def removed(connection: Connection, team: str) -> list[str]:
    gone = select(people.c.author).filter_by(team=team).where(people.c.removed_at.is_not(None))
    return sorted(connection.scalars(gone))


def listing(connection: Connection, team: str, author: str | None = None) -> dict[str, Any]:
    """As the API's `KeyList` has it."""
    listed = [key for key in management.list_keys(connection, team) if author in (None, key["author"])]
    return {"keys": listed, "removed": removed(connection, team)}


def _keys_of(connection: Connection, team: str, author: str) -> list[str]:
    if own := list(
        connection.scalars(select(keys.c.id).filter_by(team=team, author=author).order_by(keys.c.created_at))
    ):
        return own
    raise RequestError(404, "Nobody in this team has a key under this name.")


def _give_key(connection: Connection, person: Caller, key_digest: str, name: str, seconds: float) -> str:
    rights = {"name": name, "author": person.author, "role": person.role, "reads": [], "created_by": SIGN_IN}
    key = management.insert(connection, person.team, key_digest, seconds, **rights)
    changes.record(connection, person, "key.created", key["id"])
    return str(key["id"])


def _save(connection: Connection, team: str, author: str, **values: object) -> None:
    if not connection.execute(people.update().filter_by(team=team, author=author).values(values)).rowcount:
        connection.execute(people.insert(), {"team": team, "author": author, **values})
