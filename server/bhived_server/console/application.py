"""From a browser's request to a page: the cookies, the checks on a form, and the headers of every answer."""

from functools import partial
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from bhived_server.console import forms
from bhived_server.console.client_side import ClientSide
from bhived_server.console.pages import FORMS, PAGES, Page, answer, entrance
from bhived_server.console.provider import Provider
from bhived_server.console.sessions import SESSION_DAYS, KeySessions, Sessions, new_token
from bhived_server.console.templating import ASSETS
from bhived_server.console.visit import REFUSALS, Visit
from bhived_server.errors import RequestError
from bhived_server.http import access
from bhived_server.http.handlers import HANDLERS
from bhived_server.http.serving.application import Application, ExtraRoute
from bhived_server.http.serving.gate import Gate
from bhived_server.keys import digest
from bhived_spec import LIMITS

_SIGNED_OUT_BYTES = 400_000
"""Enough for the longest lesson, which is kept through signing in."""
_NOTICE_SECONDS = 60
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def console_route(client_side: ClientSide, provider: Provider | None = None) -> ExtraRoute:
    """`/console` on a served hive."""

    def build(application: Application) -> Route:
        gate = application.gate
        gate.hive.has_sign_in = provider is not None
        return Console(gate, KeySessions(gate.hive.database), client_side, "/console", provider).route

    return build


class Console:
    def __init__(
        self, gate: Gate, sessions: Sessions, client_side: ClientSide, path: str, provider: Provider | None = None
    ) -> None:
        self._gate, self._sessions, self._path, self._provider = gate, sessions, path, provider
        self._new_visit = partial(Visit, gate.hive, client_side, sessions, provider)
        self.route = Route(f"{path}{{page:path}}", self)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        request.state.route = "/console"
        name = request.path_params["page"].strip("/")
        if asset := ASSETS.get(name):
            caching = {"Cache-Control": "max-age=31536000, immutable"}  # Its name changes with its content.
            response = Response(asset.content, headers=caching, media_type=asset.media_type)
        else:
            response = await self._answer(request, name)
            # Back fetches a page anew, so it is never stale. The answer to a form cannot be fetched, and is kept.
            response.headers.setdefault(
                "Cache-Control", "private, no-cache" if request.method == "POST" else "no-store"
            )
        response.headers.update(_HEADERS)
        await response(scope, receive, send)

    async def _answer(self, request: Request, name: str) -> Response:
        # A browser sends a cookie to every port of a host, so each hive has its own name for it.
        cookie_name = f"bhived_console_{digest(self._gate.hive.database.secret.hex())[:8]}"
        notice_name, root = f"{cookie_name}_notice", request.scope.get("root_path", "") + self._path
        cookie, notice = request.cookies.get(cookie_name, ""), unquote(request.cookies.get(notice_name, ""))
        address = f"{request.url.scheme}://{request.url.netloc}{root}"
        if self._provider and self._provider.public_url:
            address = self._provider.public_url + self._path
        # A visitor gets a cookie before signing in, so that the sign-in form has a token too.
        visit = self._new_visit(root, address, request.method, name, cookie or new_token())
        visit.notice = notice if request.method == "GET" else ""
        try:
            response = await self._open(request, visit)
        except REFUSALS as error:
            visit.refusal = error
            response = visit.show("refused")

        # Behind a proxy that ends TLS, only the browser's own header may say that it is in use.
        is_https = any(each.startswith("https:") for each in (address, request.headers.get("origin", "")))
        set_cookie = partial(response.set_cookie, path=root, secure=is_https, httponly=True)
        if visit.cookie != cookie:
            set_cookie(cookie_name, visit.cookie, SESSION_DAYS * 86400)
        if visit.notice != notice:
            set_cookie(notice_name, quote(visit.notice), _NOTICE_SECONDS if visit.notice else 0)
        return response

    async def _open(self, request: Request, visit: Visit) -> Response:
        gate, is_form = self._gate, request.method == "POST"
        visit.caller = await gate.admit_by(request, partial(self._sessions.holder, visit.cookie))
        page = _find(request.method, visit.page)
        request.state.route = f"/console/{visit.page}"
        if is_form:
            forms.refuse_other_sites(request.headers)
            most_bytes = LIMITS["request_bytes"] if visit.is_signed_in else _SIGNED_OUT_BYTES
            visit.fields = forms.read_fields(await gate.read_body(request, visit.caller, most_bytes))
        else:
            visit.fields = forms.read_fields(request.scope["query_string"])
        if page.operation and not visit.is_signed_in:
            return entrance.ask_to_sign_in(visit, page.shown_by)
        if page.operation:
            access.require(visit.caller, HANDLERS[page.operation].role or "reader")
        writes = is_form and (page.operation is None or HANDLERS[page.operation].writes)
        return await gate.run(visit.caller, partial(answer, page, visit), writes=writes)


def _find(method: str, name: str) -> Page:
    by_method = {"GET": PAGES, "HEAD": PAGES, "POST": FORMS}
    if page := by_method.get(method, {}).get(name):
        return page
    if allowed := [each for each, pages in by_method.items() if name in pages]:
        raise RequestError(405, "This address cannot be opened in this way.", {"Allow": ", ".join(allowed)})
    raise RequestError(404, "There is no such page.")
