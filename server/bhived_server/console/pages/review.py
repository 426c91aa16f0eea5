"""Settling waiting and flagged lessons, and drafts."""

from typing import Any

from starlette.responses import Response

from bhived_server.console import wording
from bhived_server.console.pages.paging import paged
from bhived_server.console.visit import Visit
from bhived_server.errors import RequestError


def queue(visit: Visit) -> Response:
    return visit.show("review", team=visit.call("read_team"), **paged(visit, "list_reviews", 5))


def settle(visit: Visit) -> Response:
    decision, named = visit.field("decision"), {"memory_id": visit.field("id")}
    name = wording.quoted(visit.field("name"))
    try:
        before = visit.call("read_memory", **named)
        after = visit.call("review_memory", **named, decision=decision, version_hash=visit.field("version_hash"))
        notice = wording.done(wording.decided(decision, before), after)
    except RequestError as error:
        # After a double click the form comes twice, and the second finds its work done.
        if error.status == 404 and visit.field("edits_id"):
            notice = f"The edit to {name} has been settled already."
        elif error.status == 409 and _is_settled(lesson := visit.call("read_memory", **named)):
            notice = f"{name} has been settled already. {wording.state_of(lesson)}"
        else:
            raise
    return visit.go_to("review", notice, page=visit.field("page"))


def _is_settled(lesson: dict[str, Any]) -> bool:
    is_clean = lesson["status"] == "active" and not lesson["contradiction_count"]
    return is_clean or lesson["status"] in ("archived", "superseded")


def drafts(visit: Visit) -> Response:
    return visit.show("drafts", **paged(visit, "list_drafts", 10, project=visit.field("project") or None))


def settle_draft(visit: Visit) -> Response:
    words = {name: visit.field(name) for name in ("decision", "title", "text") if name in visit.fields}
    try:
        draft = visit.call("review_draft", draft_id=visit.field("id"), **words)
    except RequestError as error:
        if error.status != 404 or not visit.field("name"):
            raise
        draft = None
    if draft is None:
        notice = f"{wording.quoted(visit.field('name'))} is no draft any more."
    elif "lesson_id" in draft:
        notice = wording.done("Approved", visit.call("read_memory", memory_id=draft["lesson_id"]))
    else:
        notice = f"Dismissed {wording.quoted(draft['title'])}. It will not come back."
    return visit.go_to("drafts", notice, page=visit.field("page"), project=visit.field("project"))
