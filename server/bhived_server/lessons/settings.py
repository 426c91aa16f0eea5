"""What a team's admins have chosen: whether lessons need approval, and whether unanswered searches are logged."""

from typing import Any

from sqlalchemy import Connection, bindparam, select

from bhived_server.keys import Caller, changes
from bhived_server.storage.tables import now, teams, unanswered
from bhived_spec import LIMITS

_SETTINGS = select(teams).filter_by(name=bindparam("team"))


def read_settings(connection: Connection, team: str) -> dict[str, Any]:
    row = connection.execute(_SETTINGS, {"team": team}).first()
    return {
        "name": team,
        "require_review": bool(row and row.require_review),
        "log_unanswered": bool(row and row.logs_unanswered_since),
        "unanswered_days": LIMITS["unanswered_days"],
    }


def requires_review(connection: Connection, team: str) -> bool:
    return bool(read_settings(connection, team)["require_review"])


def update_settings(connection: Connection, caller: Caller, **wanted: bool) -> dict[str, Any]:
    if not connection.execute(_SETTINGS, {"team": caller.team}).first():
        connection.execute(teams.insert(), {"name": caller.team, "require_review": False})
    before = read_settings(connection, caller.team)
    update = teams.update().filter_by(name=caller.team)
    for name, is_on in wanted.items():
        if is_on == before[name]:
            continue
        if name == "require_review":
            connection.execute(update.values(require_review=is_on))
        else:
            connection.execute(update.values(logs_unanswered_since=now() if is_on else None))
            connection.execute(unanswered.delete().filter_by(team=caller.team))
        changes.record(connection, caller, f"team.{name}.{'on' if is_on else 'off'}")
    return before | wanted
