"""Finding and reading lessons, and what takes one click on a lesson."""

from typing import Any, get_args

from starlette.responses import Response

from bhived_server.console import wording
from bhived_server.console.pages.paging import paged
from bhived_server.console.visit import REFUSALS, Refusal, Visit
from bhived_server.storage.tables import PUBLIC
from bhived_spec import MemoryFilter, MemoryStatus

_FILTERS = ("search", "status_filter", "type_filter", "only", "author")
_CHOICES = {
    "status_filter": {"": "Any status"} | {status: status.title() for status in get_args(MemoryStatus)},
    "type_filter": {"": "Any type"} | wording.TYPES,
    "only": {"": "Any use"} | {name: name.title() for name in get_args(MemoryFilter)},
    "sort": {"": "Best or newest"} | wording.SORTS,
}


def browse(visit: Visit) -> Response:
    chosen = {name: visit.field(name).strip() or None for name in (*_FILTERS, "sort")}
    is_filtered = any(chosen[name] for name in _FILTERS)
    try:
        found = paged(visit, "list_memories", 25, **chosen)
    except REFUSALS as error:
        return visit.show("lessons", error, choices=_CHOICES)
    return visit.show("lessons", choices=_CHOICES, is_filtered=is_filtered, **found)


def named_lesson(visit: Visit) -> dict[str, Any]:
    return dict(visit.call("read_memory", memory_id=visit.field("id")))


def read(visit: Visit, refusal: Refusal | None = None) -> Response:
    lesson, caller = named_lesson(visit), visit.caller
    # These only choose which buttons to offer. The handlers decide.
    may_change = lesson["team"] == caller.team and visit.may("edit_memory")
    may_edit = may_change and (caller.is_admin or lesson["author"] == caller.author)
    may_archive = may_edit or (may_change and caller.team != PUBLIC and not visit.call("read_team")["require_review"])
    own_verdict = next(
        (vote["verdict"] for vote in lesson["votes"] if vote["author"] == caller.author and vote["counts"]), None
    )
    offers = {"may_vote": may_change, "may_edit": may_edit, "may_archive": may_archive}
    return visit.show("lesson", refusal, lesson=lesson, own_verdict=own_verdict, **offers)


def versions(visit: Visit) -> Response:
    lesson = named_lesson(visit)
    history = [*lesson["version_history"], lesson | {"edited_by": lesson["edited_by"] or lesson["author"]}]
    number = min(visit.number("number", len(history)), len(history))
    shown, before = history[number - 1], history[max(number - 2, 0)]
    return visit.show("versions", lesson=lesson, history=history, number=number, shown=shown, before=before)


def archive(visit: Visit) -> Response:
    return _change(visit, "archive_memory", "archived")


def restore(visit: Visit) -> Response:
    return _change(visit, "restore_memory", "restored")


def vote(visit: Visit) -> Response:
    return _change(visit, "give_feedback", "voted", verdict=visit.field("verdict"), reason=visit.field("reason"))


def _change(visit: Visit, operation: str, done: str, **arguments: Any) -> Response:
    try:
        visit.call(operation, memory_id=visit.field("id"), **arguments)
    except REFUSALS as error:
        return read(visit, error)
    return visit.go_to("lesson", id=visit.field("id"), done=done)
