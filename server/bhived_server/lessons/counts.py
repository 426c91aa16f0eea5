"""Daily counts, which are added up ahead of time so that a report never has to."""

import hmac
import re
import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Table, select

from bhived_server.storage.tables import failure_days, now, project_days, state

COUNTED = [column.name for column in project_days.c if column.default is not None]


def add(connection: Connection, table: Table, key: Mapping[str, Any], counts: Mapping[str, int], **latest: Any) -> None:
    """Add to the row with this key, which is made if need be. `latest` replaces other values in it."""
    sums = {name: table.c[name] + count for name, count in counts.items()}
    if not connection.execute(table.update().filter_by(**key).values(sums | latest)).rowcount:
        connection.execute(table.insert(), {**key, **counts, **latest})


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
