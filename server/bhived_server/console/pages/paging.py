"""Long lists, a page at a time."""

import math
from typing import Any, NamedTuple

from bhived_server.console.visit import Visit


class Pager(NamedTuple):
    number: int
    last: int
    previous_url: str | None
    next_url: str | None


def paged(visit: Visit, operation: str, size: int, **arguments: Any) -> dict[str, Any]:
    """The operation's answer for the page that was asked for, and its `pager`. Past the end, it is the last page."""
    number = visit.number("page", 1)
    answer = visit.call(operation, limit=size, offset=size * (number - 1), **arguments)
    last = max(1, math.ceil(answer["total"] / size))
    if number > last:
        number = last
        answer = visit.call(operation, limit=size, offset=size * (number - 1), **arguments)
    kept = {name: visit.field(name) for name in arguments}
    previous_url = visit.url(visit.page, **kept, page=number - 1) if number > 1 else None
    next_url = visit.url(visit.page, **kept, page=number + 1) if number < last else None
    return {**answer, "pager": Pager(number, last, previous_url, next_url)}
