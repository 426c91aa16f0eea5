"""Passes a lesson on from the private hive, to the team's hive or into the repository."""

import logging

from bhived import BhivedClient, BhivedError, InvalidArgumentError, StoredLesson, WriteResult
from bhived._client.projects import Place
from bhived._policy.audience import is_own
from bhived._transport.flow import run

log = logging.getLogger("bhived.helper")


def share_with_team(client: BhivedClient, lesson: StoredLesson) -> WriteResult:
    """It is written as any lesson is, so it passes the guard and obeys the team's review."""
    operations = client.operations
    if operations.origin == "private" or not run(is_own(operations)):
        raise InvalidArgumentError("there is no team's hive here. Join one with `bhived login URL` or `bhived setup`")
    place = {"id": lesson.raw.get("project"), "name": lesson.project_name, "folder": lesson.folder or ""}
    fields: dict[str, object] = {
        "type": "instruction" if lesson.type == "note" else lesson.type,
        "title": lesson.title,
        "text": lesson.text,
    }
    fields |= {"failures": lesson.raw.get("failures"), "only_here": lesson.only_here}
    return run(operations.within(Place(place) if place["id"] else None).write(fields))


def share_learned(client: BhivedClient, lesson: StoredLesson) -> None:
    """For the choice to share all that is learned. The lesson stays in the private hive whatever happens here."""
    try:
        share_with_team(client, lesson)
    except BhivedError as error:
        log.warning("Could not share lesson %s with the team: %s", lesson.id, error)
