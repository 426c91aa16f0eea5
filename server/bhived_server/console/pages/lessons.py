"""Finding and reading lessons, and what takes one click on a lesson."""

from typing import Any, get_args

from starlette.responses import Response

from bhived_server.console import wording
from bhived_server.console.pages.paging import paged
from bhived_server.console.visit import REFUSALS, Visit
from bhived_server.storage.tables import PUBLIC
from bhived_spec import MemoryStatus

_FILTERS = ("search", "status_filter", "type_filter", "only", "author", "project", "team")
_CHOICES = {
    "status_filter": {"": "Any status"} | {status: status.title() for status in get_args(MemoryStatus)},
    "type_filter": {"": "Any type"} | wording.TYPES,
    "only": {"": "Any use"} | wording.FILTERS,
    "sort": {"": "Usual order"} | wording.SORTS,
}


def browse(visit: Visit) -> Response:
    chosen = {name: visit.field(name).strip() or None for name in (*_FILTERS, "sort")}
    is_filtered = any(chosen[name] for name in _FILTERS)
    try:
        found = paged(visit, "list_memories", 25, **chosen)
    except REFUSALS as error:
        visit.refusal = error
        return visit.show("lessons", choices=_CHOICES)
    return visit.show("lessons", choices=_CHOICES, is_filtered=is_filtered, **found)


def named_lesson(visit: Visit) -> dict[str, Any]:
    return dict(visit.call("read_memory", memory_id=visit.field("id"), team=visit.field("team") or None))


def read(visit: Visit) -> Response:
    lesson, caller = named_lesson(visit), visit.caller
    # These only choose which buttons to offer. The handlers decide.
    may_change = lesson["team"] == caller.team and visit.may("edit_memory")
    may_edit = may_change and (caller.is_admin or lesson["author"] == caller.author)
    may_archive = may_edit or (may_change and caller.team != PUBLIC and not visit.call("read_team")["require_review"])
    own_verdict = next(
        (vote["verdict"] for vote in lesson["votes"] if vote["author"] == caller.author and vote["counts"]), None
    )
    offers = {"may_vote": may_change, "may_edit": may_edit, "may_archive": may_archive}
    offers["may_attach"] = may_change and caller.team != PUBLIC
    return visit.show("lesson", lesson=lesson, own_verdict=own_verdict, **offers)


def versions(visit: Visit) -> Response:
    lesson = named_lesson(visit)
    history = [*lesson["version_history"], lesson | {"edited_by": lesson["edited_by"] or lesson["author"]}]
    number = min(visit.number("number", len(history)), len(history))
    shown, before = history[number - 1], history[max(number - 2, 0)]
    return visit.show("versions", lesson=lesson, history=history, number=number, shown=shown, before=before)


def archive(visit: Visit) -> Response:
    return _change(visit, "archive_memory", "Archived")


def restore(visit: Visit) -> Response:
    return _change(visit, "restore_memory", "Restored")


def vote(visit: Visit) -> Response:
    ballot = {"verdict": visit.field("verdict"), "reason": visit.field("reason")}
    return _change(visit, "give_feedback", "Counted your vote on", **ballot)


def attach(visit: Visit) -> Response:
    failure = visit.client_side.failure(visit.field("failure"))
    return _change(visit, "attach_failure", "Kept this failure with", failure=failure)


def detach(visit: Visit) -> Response:
    return _change(visit, "detach_failures", "Deleted the kept failures of")


def _change(visit: Visit, operation: str, did: str, **arguments: Any) -> Response:
    lesson = visit.call(operation, memory_id=visit.field("id"), version_hash=visit.field("version_hash"), **arguments)
    return visit.go_to("lesson", wording.done(did, lesson), id=lesson["id"])
