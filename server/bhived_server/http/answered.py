"""Takes searches out of the log of unanswered ones once they find something, whoever wrote that and however."""

import json
from collections import deque
from typing import Any

from sqlalchemy import func, select

from bhived_server.hive import Hive
from bhived_server.keys import Caller, digest
from bhived_server.storage.tables import lessons, unanswered

FOUND = ("team_recommendations", "team_warnings", "public_recommendations", "public_warnings")

_found_nothing: deque[str] = deque(maxlen=1000)
"""Digests of searches with the lessons' last change, so that each is tried again only after another."""


def forget_answered(hive: Hive, caller: Caller, searches: list[dict[str, Any]]) -> bool:
    """Returns whether there were any among these entries."""
    identity = hive.database.state().identity
    with hive.database.read() as connection:
        changes = [
            connection.scalar(select(func.max(lessons.c.change)).filter_by(team=it)) for it in caller.readable_teams
        ]
    answered = []
    for search in searches:
        if (attempt := digest(json.dumps([identity, caller.team, changes, search["id"]]))) not in _found_nothing:
            request = {"top_k": 1, "preview": True, "include_warnings": True, "include_disputed": False}
            response = hive.search(caller, request | {"query": search["query"], "trigger": search["trigger"]})
            if any(response[name] for name in FOUND):
                answered.append(search["id"])
            else:
                _found_nothing.append(attempt)
    if answered:
        with hive.database.write() as transaction:
            transaction.connection.execute(
                unanswered.delete().filter_by(team=caller.team).where(unanswered.c.id.in_(answered))
            )
    return bool(answered)
