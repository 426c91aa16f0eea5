"""How one team's hive is doing."""

from datetime import UTC, datetime, timedelta
from typing import Any, get_args

from sqlalchemy import func, select

from bhived_server.lessons.reading import FILTERS, IS_SEARCHABLE, ORDERS, Reader
from bhived_server.storage.tables import lessons, search_days
from bhived_spec import MemoryStatus

_LISTED = 5

_COUNTED = {status: lessons.c.status == status for status in get_args(MemoryStatus)}
_COUNTED |= {name: FILTERS[name] for name in ("flagged", "unused")}
_COUNTS = select(*(func.count().filter(condition).label(name) for name, condition in _COUNTED.items()))
_LISTS = {
    "helpful": (FILTERS["helpful"], ORDERS["helpful"]),
    "unused": (FILTERS["unused"], ORDERS["oldest"]),
    "stale": (IS_SEARCHABLE, ORDERS["stale"]),
}


def overview(reader: Reader, days: int) -> dict[str, Any]:
    own = lessons.c.team == reader.caller.team
    lists = {
        name: [reader.in_brief(lesson) for lesson in reader.first([own, condition], order, _LISTED)]
        for name, (condition, order) in _LISTS.items()
    }
    counts = reader.connection.execute(_COUNTS.where(own)).mappings().one()
    return {"counts": dict(counts), "days": _searches_by_day(reader, days), **lists}


def _searches_by_day(reader: Reader, count: int) -> list[dict[str, Any]]:
    today = datetime.now(UTC).date()
    days = [(today - timedelta(days=ago)).isoformat() for ago in reversed(range(count))]
    stored = select(*search_days.c["day", "searches", "answered"]).filter_by(team=reader.caller.team)
    counted = {
        row["day"]: dict(row)
        for row in reader.connection.execute(stored.where(search_days.c.day >= days[0])).mappings()
    }
    return [counted.get(day, {"day": day, "searches": 0, "answered": 0}) for day in days]
