"""Signing in and out, and connecting a machine on which somebody has run `bhived login`."""

import re
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from bhived_server.console.forms import browser_of
from bhived_server.console.provider import Provider
from bhived_server.console.sessions import KeySessions, LinkSession, new_token
from bhived_server.console.visit import Visit
from bhived_server.errors import RequestError
from bhived_server.keys import people


def ask_to_sign_in(visit: Visit, shown_by: str | None) -> Response:
    """`shown_by` is the page of the form that was sent, if one was. Its fields wait in the sign-in form."""
    fields = urlencode(visit.fields.multi_items())
    if visit.method != "POST":
        return visit.go_to("sign-in", next=f"{visit.page}?{fields}".rstrip("?"))
    visit.refusal = RequestError(401, "Your sign-in has ended, so nothing was changed. What you typed is kept here.")
    return _form(visit, shown_by or "", fields)


def sign_in_form(visit: Visit) -> Response:
    if not visit.refusal:
        if isinstance(visit.sessions, LinkSession) and visit.method == "GET" and "code" in visit.fields:
            try:
                sign_in(visit, "code")
            except RequestError as error:
                visit.refusal = error
        if visit.is_signed_in:
            return onward(visit, visit.field("next"))
    return _form(visit, visit.field("next"), visit.typed("kept"))


def sign_in(visit: Visit, field: str = "key") -> None:
    """Somebody who has meanwhile signed in on another tab needs no key."""
    secret, token = visit.field(field).strip(), _renewed(visit)
    if not visit.is_signed_in or (secret and field == "key"):
        visit.sessions.begin(secret, token)
        visit.cookie, visit.caller = token, visit.sessions.holder(token)


def sign_out(visit: Visit) -> Response:
    if visit.is_signed_in:
        visit.sessions.end(visit.cookie)
    visit.cookie = new_token()
    response = visit.go_to("sign-in", "You are signed out.")
    response.headers["Clear-Site-Data"] = '"cache"'  # The answers to forms, which were kept for Back.
    return response


def to_provider(visit: Visit) -> Response:
    address = _provider(visit).address_for(visit.cookie, f"{visit.address}/callback", visit.field("next"))
    return RedirectResponse(address, 303)


def from_provider(visit: Visit) -> Response:
    provider, token = _provider(visit), _renewed(visit)
    person, account, wanted = provider.person(visit.cookie, f"{visit.address}/callback", visit.fields)
    KeySessions(visit.hive.database).begin_for(person, account, token, provider.key_seconds)
    visit.cookie = token
    return onward(visit, wanted)


def connect_form(visit: Visit) -> Response:
    days = _provider(visit).key_seconds / 86400
    return visit.show("connect", code=_key_digest(visit)[:8].upper(), days=f"{days:.3g}")


def connect(visit: Visit) -> Response:
    seconds, machine = _provider(visit).key_seconds, visit.field("machine")
    with visit.hive.database.write() as transaction:
        people.connect(transaction.connection, visit.caller, _key_digest(visit), machine, seconds)
    return visit.go_to("", "That machine is connected. You can go back to its terminal.")


def onward(visit: Visit, wanted: str) -> Response:
    """To the page that was asked for before signing in, which can only be one of the console's."""
    return visit.go_to(wanted if re.fullmatch(r"[a-z]*(\?\S*)?", wanted) else "")


def _form(visit: Visit, wanted: str, kept: str) -> Response:
    return visit.show("sign_in", by_link=isinstance(visit.sessions, LinkSession), next=wanted, kept=kept)


def _renewed(visit: Visit) -> str:
    """A session gets a new cookie, so that one which was planted beforehand opens nothing."""
    return f"{browser_of(visit.cookie)}.{new_token()}"


def _provider(visit: Visit) -> Provider:
    if visit.provider is None:
        raise RequestError(404, "This hive has no sign-in with a company account.")
    return visit.provider


def _key_digest(visit: Visit) -> str:
    if not re.fullmatch(r"[0-9a-f]{64}", visit.field("key")):
        raise RequestError(404, "This link is not complete. Copy all of it from your terminal.")
    return visit.field("key")
