"""What followed when a lesson's fix was used."""

from typing import Any

from sqlalchemy import select

from bhived_server.keys import Caller
from bhived_server.lessons.counts import add_for_project
from bhived_server.lessons.store import Lesson, Store
from bhived_server.storage.tables import now, outcomes


def record(store: Store, caller: Caller, lesson: Lesson, request: dict[str, Any]) -> None:
    """A conversation counts once. If the fix worked in the end, an earlier try that failed is forgotten."""
    key = {"lesson": lesson.number, "author": caller.author, "conversation": request["conversation"]}
    has_worked, project = request["outcome"] == "worked", request.get("project")
    earlier = store.connection.execute(select(outcomes).filter_by(**key)).first()
    if earlier and (earlier.has_worked or not has_worked):
        return
    if earlier:
        store.connection.execute(outcomes.delete().filter_by(**key))
        add_for_project(store.connection, store.team, {"id": earlier.project}, day=earlier.created_at[:10], failed=-1)
    outcome = {"has_worked": has_worked, "project": project["id"] if project else "", "created_at": now()}
    store.connection.execute(outcomes.insert(), key | outcome | {"set_aside": False})
    add_for_project(store.connection, store.team, project, worked=int(has_worked), failed=int(not has_worked))
    store.weigh_outcomes(lesson.number)
