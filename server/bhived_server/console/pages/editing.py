"""Writing and editing. A form that is refused comes back with all that was typed into it."""

import json
from contextlib import suppress
from typing import Any

from starlette.responses import Response

from bhived_server.console.pages.lessons import named_lesson
from bhived_server.console.sessions import new_token
from bhived_server.console.visit import REFUSALS, Refusal, Visit
from bhived_server.keys import digest

_BLANK = {"type": "instruction", "title": "", "text": ""}


def write_form(visit: Visit, refusal: Refusal | None = None) -> Response:
    waits = visit.call("read_team")["require_review"]
    return _form(visit, refusal, None, _typed(visit, _BLANK), waits)


def write(visit: Visit) -> Response:
    if visit.field("intent"):
        return write_form(visit)
    draft = _typed(visit, _BLANK)
    try:
        # The same form with the same text is one write, however often it is sent.
        result = visit.call("write_memory", once=digest(json.dumps([visit.field("form_id"), draft])), **draft)
    except REFUSALS as error:
        return write_form(visit, error)
    if answered := visit.field("search_id"):
        with suppress(*REFUSALS):  # It may have left the log since. The lesson is saved either way.
            visit.call("dismiss_unanswered", search_id=answered)
    done = "waiting" if result["status"] == "waiting" else result["action_performed"]
    return visit.go_to("lesson", id=result["memory_id"], done=done)


def edit_form(visit: Visit, refusal: Refusal | None = None) -> Response:
    lesson = named_lesson(visit)
    waits = not visit.caller.is_admin and visit.call("read_team")["require_review"]
    return _form(visit, refusal, lesson, _typed(visit, lesson), waits)


def edit(visit: Visit) -> Response:
    if visit.field("intent"):
        return edit_form(visit)
    lesson = named_lesson(visit)
    # A browser rewrites line breaks, which is no change. So is an edit that is sent for the second time.
    changed = {name: text for name, text in _typed(visit, lesson).items() if text != lesson[name].replace("\r\n", "\n")}
    as_read = visit.field("version_hash") if changed else None
    keep_votes = "keep_votes" in visit.fields
    try:
        saved = visit.call(
            "edit_memory", memory_id=lesson["id"], version_hash=as_read, keep_votes=keep_votes, **changed
        )
    except REFUSALS as error:
        return edit_form(visit, error)
    return visit.go_to("lesson", id=saved["id"], done="waiting" if saved["status"] == "waiting" else "edited")


def _typed(visit: Visit, otherwise: dict[str, Any]) -> dict[str, str]:
    """Never from an address, or a link could slip its own text into somebody's edit."""
    return {name: visit.field(name, otherwise[name]) if visit.method == "POST" else otherwise[name] for name in _BLANK}


def _form(
    visit: Visit,
    refusal: Refusal | None,
    lesson: dict[str, Any] | None,
    draft: dict[str, str],
    waits: bool,
) -> Response:
    """If the lesson has been edited meanwhile, the form shows how it differs. Saving again then replaces that edit."""
    was_overtaken = lesson and visit.field("version_hash", lesson["version_hash"]) != lesson["version_hash"]
    values = {"lesson": lesson, "draft": draft, "waits": waits, "was_overtaken": was_overtaken}
    return visit.show("edit", refusal, form_id=visit.field("form_id") or new_token(), **values)
