"""The team's keys. A new key's secret is in the answer to its form alone, and never in an address."""

from typing import Any

from starlette.responses import Response

from bhived_server.console.visit import REFUSALS, Refusal, Visit
from bhived_server.errors import RequestError


def listing(visit: Visit, refusal: Refusal | None = None, made: dict[str, Any] | None = None) -> Response:
    keys = sorted(visit.call("list_keys")["keys"], key=lambda key: (bool(key["revoked_at"]), key["author"].casefold()))
    return visit.show("keys", refusal, keys=keys, made=made)


def create(visit: Visit) -> Response:
    rights = {"role": visit.field("role"), "reads": visit.fields.getlist("reads")}
    return _issue(visit, "create_key", name=visit.field("name"), **rights)


def rotate(visit: Visit) -> Response:
    return _issue(visit, "rotate_key", key_id=visit.field("id"))


def revoke(visit: Visit) -> Response:
    visit.call("revoke_key", key_id=visit.field("id"))
    return visit.go_to("keys", done="revoked")


def _issue(visit: Visit, operation: str, **arguments: Any) -> Response:
    """Reloading the answer sends the form again. That makes no second key, as the number of keys has changed."""
    try:
        if visit.field("key_count") != str(len(visit.call("list_keys")["keys"])):
            raise RequestError(409, "A key has been made since this form was shown, so no other was. Check the list.")
        made = visit.call(operation, **arguments)
    except REFUSALS as error:
        return listing(visit, error)
    return listing(visit, made=made)
