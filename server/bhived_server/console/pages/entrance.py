"""Signing in and out."""

import re

from starlette.responses import Response

from bhived_server.console.sessions import LinkSession, new_token
from bhived_server.console.visit import Visit
from bhived_server.errors import RequestError


def sign_in_form(visit: Visit) -> Response:
    if visit.is_signed_in:
        return _onward(visit)
    if isinstance(visit.sessions, LinkSession) and visit.method == "GET" and visit.field("code"):
        return _begin(visit, visit.field("code"))
    return _form(visit)


def sign_in(visit: Visit) -> Response:
    return _begin(visit, visit.field("key").strip())


def sign_out(visit: Visit) -> Response:
    if visit.is_signed_in:
        visit.sessions.end(visit.cookie)
    visit.cookie = new_token()
    return visit.go_to("sign-in", done="signed-out")


def _begin(visit: Visit, secret: str) -> Response:
    try:
        visit.cookie = visit.sessions.begin(secret)
    except RequestError as error:
        return _form(visit, error)
    return _onward(visit)


def _form(visit: Visit, refusal: RequestError | None = None) -> Response:
    return visit.show("sign_in", refusal, by_link=isinstance(visit.sessions, LinkSession))


def _onward(visit: Visit) -> Response:
    """To the page that was asked for before signing in, which can only be one of the console's."""
    wanted = visit.field("next")
    return visit.go_to(wanted if re.fullmatch(r"[a-z]*(\?\S*)?", wanted) else "")
