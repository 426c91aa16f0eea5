"""Writing and editing."""

from typing import Any

from starlette.responses import Response

from bhived_server.console import wording
from bhived_server.console.pages.lessons import named_lesson
from bhived_server.console.visit import Visit
from bhived_server.lessons.store import blank_lesson

_BLANK = {"type": "instruction", "title": "", "text": ""}


def write_form(visit: Visit) -> Response:
    """For a lesson that is to answer a search, it says whether that search would find what is typed so far."""
    draft = _typed(visit, _BLANK)
    is_found = None if visit.refusal or not visit.typed("query") else _would_be_found(visit, draft)
    return visit.show(
        "edit", lesson=None, draft=draft, waits=visit.call("read_team")["require_review"], is_found=is_found
    )


def write(visit: Visit) -> Response:
    if visit.field("intent"):
        return write_form(visit)
    draft = _typed(visit, _BLANK)
    result = visit.call("write_memory", once=visit.sending, failures=_failures(visit) or None, **draft)
    lesson = visit.call("read_memory", memory_id=result["memory_id"])
    notice = wording.done(wording.WRITES.get(result["action_performed"], "Saved"), lesson)
    if visit.field("query") and not _would_be_found(visit, draft):
        notice += " The search that it was written for does not find it, and stays unanswered."
    return visit.go_to("lesson", notice, id=lesson["id"])


def edit_form(visit: Visit) -> Response:
    lesson = named_lesson(visit)
    waits = not visit.caller.is_admin and visit.call("read_team")["require_review"]
    if waits and lesson["waiting_edits"]:  # A writer goes on with the edit that waits.
        lesson = visit.call("read_memory", memory_id=lesson["waiting_edits"][0])
    if visit.method != "POST" and not visit.field("version_hash"):
        # Back fetches the form anew and refills it with what was typed. The address tells what that was typed over.
        return visit.go_to("edit", id=lesson["id"], version_hash=lesson["version_hash"])
    was_overtaken = visit.typed("version_hash", lesson["version_hash"]) != lesson["version_hash"]
    as_read = lesson["version_hash"] if was_overtaken else visit.field("version_hash", lesson["version_hash"])
    values = {"lesson": lesson, "draft": _typed(visit, lesson), "waits": waits, "is_found": None}
    return visit.show("edit", was_overtaken=was_overtaken, as_read=as_read, **values)


def edit(visit: Visit) -> Response:
    if visit.field("intent"):
        return edit_form(visit)
    lesson, as_read, keep_votes = named_lesson(visit), visit.field("version_hash"), "keep_votes" in visit.fields
    # A browser rewrites line breaks, which is no change.
    changed = {name: text for name, text in _typed(visit, lesson).items() if text != lesson[name].replace("\r\n", "\n")}
    saved = visit.call("edit_memory", memory_id=lesson["id"], version_hash=as_read, keep_votes=keep_votes, **changed)
    return visit.go_to("lesson", wording.done("Saved", saved), id=saved["id"])


def _typed(visit: Visit, otherwise: dict[str, Any]) -> dict[str, str]:
    return {name: visit.typed(name, otherwise[name]) for name in _BLANK}


def _failures(visit: Visit) -> list[dict[str, Any]]:
    return [visit.client_side.failure(visit.field("failure"))] if visit.field("failure").strip() else []


def _would_be_found(visit: Visit, draft: dict[str, str]) -> bool:
    request = {"query": visit.field("query"), "trigger": visit.field("trigger") or None}
    return bool(visit.hive.would_find(visit.caller, request, [blank_lesson() | draft | {"failures": _failures(visit)}]))
