"""From a browser's request to a page: the cookie, the checks on a form, and the headers of every answer."""

from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from bhived_server.console import forms
from bhived_server.console.client_side import ClientSide
from bhived_server.console.pages import FORMS, PAGES, Page
from bhived_server.console.sessions import SESSION_DAYS, KeySessions, Sessions, new_token
from bhived_server.console.templating import ASSETS
from bhived_server.console.visit import REFUSALS, Visit
from bhived_server.errors import RequestError
from bhived_server.http import access
from bhived_server.http.handlers import HANDLERS
from bhived_server.http.serving.application import Application, ExtraRoute
from bhived_server.http.serving.gate import Gate
from bhived_spec import LIMITS

COOKIE = "bhived_console"
_SIGN_IN_BYTES = 10_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def console_route(client_side: ClientSide) -> ExtraRoute:
    """`/console` on a served hive."""

    def build(application: Application) -> Route:
        gate = application.gate
        return Console(gate, KeySessions(gate.hive.database), client_side, "/console").route

    return build


class Console:
    def __init__(self, gate: Gate, sessions: Sessions, client_side: ClientSide, path: str) -> None:
        self._gate, self._sessions, self._client_side, self._path = gate, sessions, client_side, path
        self.route = Route(f"{path}{{page:path}}", self)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        request.state.route = "/console"
        name = request.path_params["page"].strip("/")
        if asset := ASSETS.get(name):
            caching = {"Cache-Control": "max-age=31536000, immutable"}  # Its name changes with its content.
            response = Response(asset.content, headers=_HEADERS | caching, media_type=asset.media_type)
        else:
            response = await self._answer(request, name)
            response.headers.update(_HEADERS)
        await response(scope, receive, send)

    async def _answer(self, request: Request, name: str) -> Response:
        root, cookie = request.scope.get("root_path", "") + self._path, request.cookies.get(COOKIE, "")
        # A visitor gets a cookie before signing in, so that the sign-in form has a token too.
        token = cookie or new_token()
        visit = Visit(self._gate.hive, self._client_side, self._sessions, root, request.method, name, token)
        try:
            response = await self._open(request, visit, cookie)
        except REFUSALS as error:
            response = visit.show("refused", error)
        if visit.cookie != cookie:
            # Behind a proxy that ends TLS, only the browser's own header may say that it is in use.
            is_https = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
            response.set_cookie(COOKIE, visit.cookie, SESSION_DAYS * 86400, path=root, secure=is_https, httponly=True)
        return response

    async def _open(self, request: Request, visit: Visit, cookie: str) -> Response:
        gate, is_form = self._gate, request.method == "POST"
        visit.caller = await gate.admit_by(request, partial(self._sessions.holder, cookie))
        page = _find(request.method, visit.page)
        request.state.route = f"/console/{visit.page}"
        if page.operation and not visit.is_signed_in:
            wanted = f"{visit.page}?{request.scope['query_string'].decode('latin-1')}".rstrip("?")
            return visit.go_to("sign-in", next=not is_form and wanted)
        if page.operation:
            access.require(visit.caller, HANDLERS[page.operation].role or "reader")
        if is_form:
            most_bytes = LIMITS["request_bytes"] if visit.is_signed_in else _SIGN_IN_BYTES
            visit.fields = forms.read_fields(await gate.read_body(request, visit.caller, most_bytes))
            forms.refuse_forgery(request.headers, visit.fields, cookie)
        else:
            visit.fields = forms.read_fields(request.scope["query_string"])
        writes = is_form and (page.operation is None or HANDLERS[page.operation].writes)
        return await gate.run(visit.caller, partial(page.answer, visit), writes=writes)


def _find(method: str, name: str) -> Page:
    by_method = {"GET": PAGES, "HEAD": PAGES, "POST": FORMS}
    if page := by_method.get(method, {}).get(name):
        return page
    if allowed := [each for each, pages in by_method.items() if name in pages]:
        raise RequestError(405, "This address cannot be opened in this way.", {"Allow": ", ".join(allowed)})
    raise RequestError(404, "There is no such page.")
