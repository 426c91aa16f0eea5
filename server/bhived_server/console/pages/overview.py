"""What the team's lessons have done, and how its hive is used."""

from starlette.responses import Response

from bhived_server.console.chart import Chart, Trend
from bhived_server.console.visit import Visit
from bhived_server.lessons.counts import COUNTED

_PERIODS = (7, 30, 90)


def overview(visit: Visit) -> Response:
    """For one project it has the report alone, since searches and review are counted for the whole team."""
    days, project = visit.number("days", 30), visit.field("project") or None
    report = visit.call("read_report", days=days, project=project)
    usage = None if project else visit.call("read_overview", days=days)
    return visit.show(
        "overview",
        days=days,
        periods=_PERIODS,
        project=project,
        report=report,
        sums={name: sum(each[name] for each in report["projects"]) for name in COUNTED},
        trends=[Trend(report["since"], **each) for each in report["trends"]],
        usage=usage,
        chart=usage and Chart(usage["days"]),
    )
