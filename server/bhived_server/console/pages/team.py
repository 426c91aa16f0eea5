"""How the team's hive is used, and its settings."""

from typing import Any

from starlette.responses import Response

from bhived_server.console.chart import Chart
from bhived_server.console.pages.paging import paged
from bhived_server.console.visit import Visit

_PERIODS = (7, 30, 90)
_SETTINGS = ("require_review", "log_unanswered")


def overview(visit: Visit) -> Response:
    days = visit.number("days", 30)
    found = visit.call("read_overview", days=days)
    counts = found["counts"]
    sums = {"searchable": counts["active"] + counts["disputed"], "unsettled": counts["waiting"] + counts["flagged"]}
    return visit.show("overview", overview=found, chart=Chart(found["days"]), days=days, periods=_PERIODS, **sums)


def unanswered(visit: Visit) -> Response:
    return visit.show("unanswered", team=visit.call("read_team"), **paged(visit, "list_unanswered", 25))


def dismiss(visit: Visit) -> Response:
    visit.call("dismiss_unanswered", search_id=visit.field("search_id"))
    return visit.go_to("unanswered", page=visit.field("page"), done="dismissed")


def activity(visit: Visit) -> Response:
    return visit.show("activity", **paged(visit, "list_changes", 50, subject=visit.field("subject") or None))


def settings(visit: Visit) -> Response:
    return visit.show("settings", team=visit.call("read_team"))


def save_settings(visit: Visit) -> Response:
    """Each setting has its own button, so a form that was shown long ago cannot undo a change to the other."""
    switched: dict[str, Any] = {name: visit.field(name) == "on" for name in _SETTINGS if name in visit.fields}
    visit.call("update_team", **switched)
    return visit.go_to("settings", done="settings")
