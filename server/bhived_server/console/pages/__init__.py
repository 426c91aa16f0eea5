"""The console's pages and forms, by their paths."""

from collections.abc import Callable
from typing import NamedTuple

from starlette.responses import Response

from bhived_server.console.pages import editing, entrance, keys, lessons, preview, review, team
from bhived_server.console.visit import Visit


class Page(NamedTuple):
    answer: Callable[[Visit], Response]
    operation: str | None
    """The operation that it is there for, and whose role it needs. With None it needs no sign-in."""


PAGES = {
    "sign-in": Page(entrance.sign_in_form, None),
    "": Page(team.overview, "read_overview"),
    "lessons": Page(lessons.browse, "list_memories"),
    "lesson": Page(lessons.read, "read_memory"),
    "versions": Page(lessons.versions, "read_memory"),
    "write": Page(editing.write_form, "write_memory"),
    "edit": Page(editing.edit_form, "edit_memory"),
    "preview": Page(preview.form, "query"),
    "review": Page(review.queue, "list_reviews"),
    "unanswered": Page(team.unanswered, "list_unanswered"),
    "keys": Page(keys.listing, "list_keys"),
    "activity": Page(team.activity, "list_changes"),
    "settings": Page(team.settings, "update_team"),
}
FORMS = {
    "sign-in": Page(entrance.sign_in, None),
    "sign-out": Page(entrance.sign_out, None),
    "write": Page(editing.write, "write_memory"),
    "edit": Page(editing.edit, "edit_memory"),
    "archive": Page(lessons.archive, "archive_memory"),
    "restore": Page(lessons.restore, "restore_memory"),
    "vote": Page(lessons.vote, "give_feedback"),
    "preview": Page(preview.run, "query"),
    "review": Page(review.settle, "review_memory"),
    "dismiss": Page(team.dismiss, "dismiss_unanswered"),
    "keys": Page(keys.create, "create_key"),
    "rotate": Page(keys.rotate, "rotate_key"),
    "revoke": Page(keys.revoke, "revoke_key"),
    "settings": Page(team.save_settings, "update_team"),
}
