"""Reads what a browser sends, and makes sure that a form came from one of our own pages."""

import hmac
from urllib.parse import parse_qsl

from starlette.datastructures import Headers, ImmutableMultiDict

from bhived_server.errors import RequestError
from bhived_server.keys import digest
from bhived_server.schemas import storable

Fields = ImmutableMultiDict[str, str]

_MOST_FIELDS = 100


def read_fields(encoded: bytes) -> Fields:
    """Of a query string or a form. Browsers send every line break as CRLF, whatever was typed."""
    try:
        pairs = parse_qsl(encoded.decode(errors="replace"), keep_blank_values=True, max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise RequestError(400, f"The request has more than {_MOST_FIELDS} fields.") from None
    return Fields([(name, storable(value).replace("\r\n", "\n")) for name, value in pairs])


def form_token(cookie: str) -> str:
    """Every form carries this. Another site cannot read the cookie, so it cannot work the token out."""
    return digest(f"form {browser_of(cookie)}")


def browser_of(cookie: str) -> str:
    """The part of a cookie that stays when its holder signs in, so that forms in other tabs can still be sent."""
    return cookie.partition(".")[0]


def has_token(fields: Fields, cookie: str) -> bool:
    return hmac.compare_digest(fields.get("form_token", "").encode(), form_token(cookie).encode())


def refuse_other_sites(headers: Headers) -> None:
    if _comes_from_another_site(headers):
        raise RequestError(403, "This form was sent from another site, so nothing was changed.")


def _comes_from_another_site(headers: Headers) -> bool:
    """The token alone is not enough: a site on a neighbouring subdomain or port can plant a cookie that it knows."""
    if site := headers.get("sec-fetch-site"):  # Browsers send this only over HTTPS and to loopback.
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] not in (
        headers.get("host"),
        headers.get("x-forwarded-host"),
    )
