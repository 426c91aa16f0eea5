"""The team's keys and people. A new key's secret is in the answer to its form alone, and never in an address."""

from typing import Any

from starlette.responses import Response

from bhived_server.console.visit import Visit
from bhived_server.errors import RequestError
from bhived_server.storage.tables import now


def listing(visit: Visit, made: dict[str, Any] | None = None) -> Response:
    keys, removed = _keys(visit)
    return visit.show("keys", keys=keys, removed=removed, made=made)


def create(visit: Visit) -> Response:
    rights = {"role": visit.field("role"), "reads": visit.fields.getlist("reads")}
    return _issue(visit, "create_key", name=visit.field("name"), expires_in=86400 * visit.number("days", 0), **rights)


def ask_to_revoke(visit: Visit) -> Response:
    """A refusal comes back here too, where the page says whether the key still works."""
    keys, _ = _keys(visit)
    if key := next((key for key in keys if key["id"] == visit.field("id")), None):
        return visit.show(
            "revoke", key=key, may_replace=not visit.caller.key_id or {*key["reads"]} <= {*visit.caller.reads}
        )
    raise RequestError(404, "There is no such key.")


def rotate(visit: Visit) -> Response:
    return _issue(visit, "rotate_key", key_id=visit.field("id"))


def revoke(visit: Visit) -> Response:
    key = visit.call("revoke_key", key_id=visit.field("id"))
    return visit.go_to("keys", f"Revoked the key {key['id']} of {key['author']}. Its sign-ins have ended too.")


def ask_to_remove(visit: Visit) -> Response:
    (keys, _), author = _keys(visit), visit.field("author")
    if not any(key["author"] == author for key in keys):
        raise RequestError(404, "Nobody in this team has a key under this name.")
    working = [key for key in keys if key["works"]]
    made = [key for key in working if key["created_by"] == author != key["author"]]
    return visit.show("remove", author=author, own=[key for key in working if key["author"] == author], made=made)


def remove(visit: Visit) -> Response:
    visit.call("remove_person", author=visit.field("author"))
    return visit.go_to("keys", f"Removed {visit.field('author')}. All their keys and sign-ins have ended.")


def readmit(visit: Visit) -> Response:
    visit.call("readmit_person", author=visit.field("author"))
    return visit.go_to("keys", f"{visit.field('author')} may sign in again. Their old keys stay revoked.")


def _keys(visit: Visit) -> tuple[list[dict[str, Any]], list[str]]:
    """Those that work come first. With them, the people who were removed."""
    listed, moment = visit.call("list_keys"), now()
    keys = [
        key | {"works": not key["revoked_at"] and (key["expires_at"] or moment) >= moment} for key in listed["keys"]
    ]
    return sorted(keys, key=lambda key: (not key["works"], key["author"].casefold())), listed["removed"]


def _issue(visit: Visit, operation: str, **arguments: Any) -> Response:
    made = visit.call(operation, once=visit.sending, **arguments)
    if operation == "rotate_key":
        visit.notice = f"Revoked the key {visit.field('id')} of {made['author']}, and made this one in its place."
    response = listing(visit, made)
    response.headers["Cache-Control"] = "no-store"
    return response
