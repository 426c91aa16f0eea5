"""The console's pages and forms, by their paths."""

from collections.abc import Callable
from typing import NamedTuple

from starlette.responses import Response

from bhived_server.console import forms
from bhived_server.console.pages import editing, entrance, keys, lessons, overview, preview, review, team
from bhived_server.console.visit import REFUSALS, Visit
from bhived_server.errors import RequestError
from bhived_server.http import access
from bhived_server.http.handlers import HANDLERS


class Page(NamedTuple):
    answer: Callable[[Visit], Response]
    operation: str | None
    """The operation that it is there for, and whose role it needs. With None it needs no sign-in."""
    shown_by: str | None = None
    """The page that has this form. It comes back, with all that was typed, if the form is refused."""


def answer(page: Page, visit: Visit) -> Response:
    try:
        if visit.method == "POST" and not forms.has_token(visit.fields, visit.cookie):
            raise RequestError(403, "This form has expired, or cookies are blocked. Nothing was changed. Try again.")
        return page.answer(visit)
    except REFUSALS as error:
        if page.shown_by is None:
            raise
        visit.refusal, visit.page = error, page.shown_by
        return PAGES[page.shown_by].answer(visit)


def _sign_in(visit: Visit) -> Response:
    """A form that was sent without a sign-in is then shown again as it was."""
    entrance.sign_in(visit)
    page = PAGES.get(visit.field("next"))
    if not (page and page.operation and visit.field("kept")):
        return entrance.onward(visit, visit.field("next"))
    access.require(visit.caller, HANDLERS[page.operation].role or "reader")
    visit.page, visit.fields = visit.field("next"), forms.read_fields(visit.field("kept").encode())
    visit.notice = "You are signed in again. Nothing was changed yet, so send the form once more."
    return page.answer(visit)


PAGES = {
    "sign-in": Page(entrance.sign_in_form, None),
    "provider": Page(entrance.to_provider, None, "sign-in"),
    "callback": Page(entrance.from_provider, None, "sign-in"),
    "connect": Page(entrance.connect_form, "read_identity"),
    "": Page(overview.overview, "read_overview"),
    "lessons": Page(lessons.browse, "list_memories"),
    "lesson": Page(lessons.read, "read_memory"),
    "versions": Page(lessons.versions, "read_memory"),
    "write": Page(editing.write_form, "write_memory"),
    "edit": Page(editing.edit_form, "edit_memory"),
    "preview": Page(preview.form, "query"),
    "drafts": Page(review.drafts, "list_drafts"),
    "review": Page(review.queue, "list_reviews"),
    "unanswered": Page(team.unanswered, "list_unanswered"),
    "keys": Page(keys.listing, "list_keys"),
    "revoke": Page(keys.ask_to_revoke, "revoke_key"),
    "remove": Page(keys.ask_to_remove, "remove_person"),
    "activity": Page(team.activity, "list_changes"),
    "settings": Page(team.settings, "update_team"),
}
FORMS = {
    "sign-in": Page(_sign_in, None, "sign-in"),
    "sign-out": Page(entrance.sign_out, None),
    "connect": Page(entrance.connect, "read_identity", "connect"),
    "write": Page(editing.write, "write_memory", "write"),
    "edit": Page(editing.edit, "edit_memory", "edit"),
    "archive": Page(lessons.archive, "archive_memory", "lesson"),
    "restore": Page(lessons.restore, "restore_memory", "lesson"),
    "vote": Page(lessons.vote, "give_feedback", "lesson"),
    "attach": Page(lessons.attach, "attach_failure", "lesson"),
    "detach": Page(lessons.detach, "detach_failures", "lesson"),
    "preview": Page(preview.run, "query", "preview"),
    "drafts": Page(review.settle_draft, "review_draft", "drafts"),
    "review": Page(review.settle, "review_memory", "review"),
    "dismiss": Page(team.dismiss, "dismiss_unanswered", "unanswered"),
    "keys": Page(keys.create, "create_key", "keys"),
    "rotate": Page(keys.rotate, "rotate_key", "revoke"),
    "revoke": Page(keys.revoke, "revoke_key", "revoke"),
    "remove": Page(keys.remove, "remove_person", "remove"),
    "readmit": Page(keys.readmit, "readmit_person", "keys"),
    "settings": Page(team.save_settings, "update_team", "settings"),
}
