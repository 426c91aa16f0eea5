"""Daily counts, which are added up ahead of time so that a report never has to."""

import hmac
import re
import time
from collections.abc import Mapping
from functools import cache
from typing import Any

from sqlalchemy import Connection, Table, Update, bindparam, select

from bhived_server.storage.tables import failure_days, now, project_days, state

COUNTED = [column.name for column in project_days.c if column.default is not None]


def add(connection: Connection, table: Table, key: Mapping[str, Any], counts: Mapping[str, int], **latest: Any) -> None:
    """Add to the row with this key, which is made if need be. `latest` replaces other values in it."""
    given = {f"given_{name}": value for name, value in {**key, **counts}.items()}
    if not connection.execute(_adding(table, tuple(key), tuple(counts)), given | latest).rowcount:
        connection.execute(table.insert(), {**key, **counts, **latest})


@cache  # Building a statement takes longer than running it.
def _adding(table: Table, key: tuple[str, ...], counts: tuple[str, ...]) -> Update:
    sums = {name: table.c[name] + bindparam(f"given_{name}") for name in counts}
    return table.update().filter_by(**{name: bindparam(f"given_{name}") for name in key}).values(sums)


def add_for_project(
    connection: Connection, team: str, project: Mapping[str, Any] | None, day: str | None = None, **counts: int
) -> None:
    """Searches from no project count under the empty id."""
    project = project or {"id": "", "name": ""}
    key = {"team": team, "day": day or now()[:10], "project": project["id"]}
    add(connection, project_days, key, counts, **({"project_name": project["name"]} if "name" in project else {}))


def count_past_failure(connection: Connection, team: str, sighting: Mapping[str, Any]) -> None:
    secret = connection.execute(select(state.c.secret)).scalar_one()
    day = time.strftime("%Y-%m-%d", time.gmtime(sighting["seen_at"]))
    key = {"team": team, "day": day, "failure": failure_digest(secret, sighting["failure"])}
    add(connection, failure_days, key, {"times": 1})


def failure_digest(secret: bytes, failure: Mapping[str, Any]) -> str:
    """Equal for the sightings of one failure. Without the hive's secret, it cannot be matched with a guess."""
    return hmac.digest(secret, re.sub(r"\d+", "", failure["lines"][0]).encode(), "sha256")[:8].hex()
