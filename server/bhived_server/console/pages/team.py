"""The team's logs, and its settings."""

from typing import Any

from starlette.responses import Response

from bhived_server.console import wording
from bhived_server.console.pages.paging import paged
from bhived_server.console.visit import Visit
from bhived_server.errors import RequestError


def unanswered(visit: Visit) -> Response:
    return visit.show("unanswered", team=visit.call("read_team"), **paged(visit, "list_unanswered", 25))


def dismiss(visit: Visit) -> Response:
    name = wording.quoted(visit.field("name"))
    try:
        notice = (
            f"Removed {wording.quoted(visit.call('dismiss_unanswered', search_id=visit.field('search_id'))['query'])}."
        )
    except RequestError as error:
        if error.status != 404 or not visit.field("name"):
            raise
        notice = f"{name} has left the log already."
    return visit.go_to("unanswered", notice, page=visit.field("page"))


def activity(visit: Visit) -> Response:
    filters = {name: visit.field(name).strip() or None for name in ("subject", "author")}
    return visit.show("activity", is_filtered=any(filters.values()), **paged(visit, "list_changes", 50, **filters))


def settings(visit: Visit) -> Response:
    return visit.show("settings", team=visit.call("read_team"))


def save_settings(visit: Visit) -> Response:
    """Each setting has its own button, so a form that was shown long ago cannot undo a change to the other."""
    switched: dict[str, Any] = {name: visit.field(name) == "on" for name in wording.SETTINGS if name in visit.fields}
    if switched.get("log_unanswered") is False and not visit.field("is_confirmed"):
        return visit.go_to("settings", confirm="log_unanswered")
    team = visit.call("update_team", **switched)
    notice = " ".join(f"“{wording.SETTINGS[name]}” is {'on' if team[name] else 'off'}." for name in switched)
    return visit.go_to("settings", notice)
