"""What an agent would be shown, or why it would be shown nothing. It is not counted as a search, nor stored."""

from typing import Any

from starlette.responses import Response

from bhived_server.console.visit import Visit
from bhived_server.http.answered import FOUND
from bhived_server.lessons.reading import Reader
from bhived_server.turns import out_of_turn


def form(visit: Visit) -> Response:
    return visit.show("preview", preview=None)


def run(visit: Visit) -> Response:
    request: dict[str, Any] = {}
    hits: list[dict[str, Any]] = []

    def search(body: dict[str, Any]) -> dict[str, Any]:
        response = dict(visit.call("query", **body, preview=True))
        request.update(body)
        hits.extend(hit for name in FOUND for hit in response[name])
        return response

    project, is_output = _project(visit), visit.field("kind") != "message"
    with out_of_turn():  # Recall searches on a thread of its own, and this one waits.
        preview = visit.client_side.preview(
            search, visit.field("text"), is_output=is_output, command=visit.field("command"), project=project
        )
    shown = [hit for hit in hits if hit["id"] in preview.lesson_ids]
    reason, nearest = _why_not(visit, request, hits) if request and not shown else ("", None)
    searched = "\n".join(request["failure"]["lines"]) if "failure" in request else request.get("query", "")
    values = {"searched": searched, "trigger": request.get("trigger", ""), "project": project}
    return visit.show("preview", preview=preview, shown=shown, reason=reason, nearest=nearest, **values)


def _project(visit: Visit) -> dict[str, Any] | None:
    """People know a project by its name, and the hive by its id. Without lessons, any id will do."""
    if not (name := visit.field("project").strip()):
        return None
    known = visit.call("list_memories", project=name, limit=1)["memories"]
    return {"id": known[0]["project"] if known else "", "name": name, "folder": visit.field("folder").strip(" /")}


def _why_not(visit: Visit, request: dict[str, Any], hits: list[dict[str, Any]]) -> tuple[str, dict[str, Any] | None]:
    """One of `wording.REASONS`, and the lesson that it is about."""
    if hits:
        return "held back", _read(visit, hits[0])
    with visit.hive.database.read() as connection:
        unseen = Reader(connection, visit.hive.retrievals, visit.caller).out_of_search(request.get("project"))
    if found := visit.hive.would_find(visit.caller, request, unseen):
        lesson = _read(visit, found[0])
        return lesson["status"] if lesson["status"] in ("archived", "superseded", "waiting") else "elsewhere", lesson
    asked = visit.call("query", query=request["query"], project=request.get("project"), top_k=1, preview=True)
    nearest = next((hit for name in FOUND for hit in asked[name]), None)
    return ("weak", _read(visit, nearest)) if nearest else ("none", None)


def _read(visit: Visit, hit: dict[str, Any]) -> dict[str, Any]:
    return dict(visit.call("read_memory", memory_id=hit["id"], team=hit["team"]))
