"""One request to the console, with all that a page may do about it."""

import dataclasses
import json
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from starlette.responses import HTMLResponse, RedirectResponse, Response

from bhived_server.console import forms, wording
from bhived_server.console.client_side import ClientSide
from bhived_server.console.provider import Provider
from bhived_server.console.sessions import Sessions, new_token
from bhived_server.console.templating import TEMPLATES
from bhived_server.errors import RequestError, StorageError
from bhived_server.hive import Hive
from bhived_server.http import access, contract, dispatch
from bhived_server.http.handlers import HANDLERS, Call, carry_out
from bhived_server.http.messages import Request
from bhived_server.keys import NOBODY, Caller, digest, people
from bhived_spec import ROUTES

Refusal = RequestError | StorageError
REFUSALS = (RequestError, StorageError)

_OPERATIONS = {operation.name: operation for operation in contract.OPERATIONS}


@dataclasses.dataclass
class Visit:
    hive: Hive
    client_side: ClientSide
    sessions: Sessions
    provider: Provider | None
    root: str
    """The console's path, with the server's prefix."""
    address: str
    """The same as a whole URL."""
    method: str
    page: str
    cookie: str
    """A page that sets this has the browser's cookie replaced."""
    caller: Caller = NOBODY
    fields: forms.Fields = dataclasses.field(default_factory=forms.Fields)
    """Those of the form, or else of the query string."""
    notice: str = ""
    """What was just done. It travels in a cookie to the next page that is shown, and no further."""
    refusal: Refusal | None = None
    """The page that is shown explains it, and has its status."""

    @property
    def is_signed_in(self) -> bool:
        return self.caller != NOBODY

    @property
    def form_token(self) -> str:
        return forms.form_token(self.cookie)

    @cached_property
    def has_account(self) -> bool:
        """Whether they signed in with a company account, and not with a key."""
        if self.provider is None:
            return False
        with self.hive.database.read() as connection:
            return people.has_signed_in(connection, self.caller)

    @cached_property
    def form_id(self) -> str:
        """Tells the forms of this page from those of any other."""
        return new_token()

    @property
    def sending(self) -> str:
        """An idempotency key: the same form with the same fields is one request, however often it is sent."""
        return digest(json.dumps([self.cookie, self.page, self.fields.multi_items()]))

    def typed(self, name: str, otherwise: str = "") -> str:
        """Never from an address, or a link could slip its own text into somebody's form."""
        return self.field(name, otherwise) if self.method == "POST" else otherwise

    def field(self, name: str, default: str = "") -> str:
        return self.fields.get(name, default)

    def number(self, name: str, default: int) -> int:
        """A positive one."""
        return int(self.field(name)) if re.fullmatch(r"[1-9][0-9]{0,6}", self.field(name)) else default

    def may(self, operation: str) -> bool:
        """Whether to offer it. The handler decides when it is tried."""
        return access.has_role(self.caller, HANDLERS[operation].role or "reader")

    def call(self, operation: str, *, once: str | None = None, **arguments: Any) -> Any:
        """As a client would: through the guard, the spec's checks and the roles. `once` is an idempotency key."""
        arguments = {name: value for name, value in arguments.items() if value is not None}
        if HANDLERS[operation].writes:
            self.client_side.refuse_credentials(operation, arguments)
        checked = _OPERATIONS[operation].arguments(_as_request(operation, arguments))
        return carry_out(operation, Call(self.hive, self.caller, checked, once)).value

    def url(self, page: str = "", /, **fields: object) -> str:
        query = urlencode({name: value for name, value in fields.items() if value})
        return f"{self.root}/{page}{'?' * bool(query)}{query}"

    def url_of(self, lesson: Mapping[str, Any], page: str = "lesson", **fields: object) -> str:
        """An id alone means the lesson of one's own team."""
        return self.url(page, id=lesson["id"], team=lesson["team"] != self.caller.team and lesson["team"], **fields)

    def go_to(self, page: str, notice: str = "", /, **fields: object) -> Response:
        self.notice = notice or self.notice
        return RedirectResponse(self.url(page, **fields), 303)

    def show(self, template: str, **values: object) -> Response:
        refusal, notice, self.notice = self.refusal, self.notice, ""
        problem = wording.explained(refusal) if refusal else None
        html = TEMPLATES.get_template(f"{template}.html").render(values, visit=self, notice=notice, problem=problem)
        return HTMLResponse(
            html, dispatch.refusal(refusal).status if refusal else 200, getattr(refusal, "headers", None)
        )


def _as_request(operation: str, arguments: dict[str, Any]) -> Request:
    route = ROUTES[operation]
    if not all(arguments.get(name) for name in route.in_path):
        raise RequestError(404, "This address names no lesson, key or search.")
    path = route.path.format_map({name: quote(arguments[name], safe="") for name in route.in_path})
    query = urlencode({name: arguments[name] for name in route.in_query if name in arguments})
    body = json.dumps({name: arguments[name] for name in route.in_body if name in arguments}, ensure_ascii=False)
    return Request(route.method, path, query, {}, body.encode())
