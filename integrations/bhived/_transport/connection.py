"""The way to one hive with one key: it builds a request from the spec, and turns each failure into our errors."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import httpx

from bhived._core.errors import APIConnectionError, APIError, APITimeoutError, ConfigurationError
from bhived._core.recent import Recent
from bhived._core.settings import BhivedConfig
from bhived._transport import pools
from bhived._transport.exchange import Exchange, HttpClient
from bhived._transport.flow import Flow
from bhived_results.hits import Origin
from bhived_results.text import one_line, shorten
from bhived_spec import ROUTES, VERSION, Route
from bhived_spec.paths import path_segment

_BEFORE_SENDING = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_ERROR_BODY_BYTES = 65_536
_JSON_TYPES: dict[str, type] = {"object": dict, "array": list, "any": object}
_SQLITE = "sqlite:///"

_expiries: Recent[int, str] = Recent(4096)


class Answer(NamedTuple):
    data: Any
    """The parsed JSON, or None for an operation that answers without any."""
    response: httpx.Response


class Connection:
    def __init__(self, config: BhivedConfig, http_client: HttpClient | None, user_agent: str | None) -> None:
        self.config = config
        self.http_client = http_client
        self.user_agent = user_agent
        self.destination = _pinned(config.api_url)
        self.origin: Origin = "own"
        """What its lessons are labelled as."""

    def __deepcopy__(self, _: object) -> Self:
        return self  # Frameworks copy agents freely, and the copies should share the connection.

    @property
    def identity(self) -> tuple[str, str | None]:
        """Who is asking where. Caches and pending writes are kept apart by it."""
        return self.destination, self.config.team if self.config.is_embedded else self.config.api_key

    @property
    def needs_event_loop(self) -> bool:
        """The user's own async client works only on the loop that it belongs to."""
        return isinstance(self.http_client, httpx.AsyncClient)

    @property
    def key_expires_at(self) -> str | None:
        return _expiries.get(hash(self.identity))

    def headers(self, with_key: bool = True) -> dict[str, str]:
        """Raises if there is no key, or if it must not be sent."""
        user_agent = f"bhived-python/{VERSION} {self.user_agent or ''}".strip()
        headers = {"Accept": "application/json", "User-Agent": user_agent}
        if not self.config.is_embedded:
            headers["Accept-Encoding"] = "gzip"
            if with_key:
                headers["X-API-Key"] = self.config.key_to_send()
        return headers

    def attempt(
        self, operation: str, fields: Mapping[str, Any], timeout: float, idempotency_key: str | None = None
    ) -> Flow[Answer]:
        """Calls an operation once. The fields are sent as they are, so they must have passed the guard."""
        route = ROUTES[operation]
        request = self._request(route, fields, idempotency_key)
        try:
            response, body = yield Exchange(
                request, timeout, self.http_client, self._transport, self.destination, self.config.is_embedded
            )
        except (httpx.HTTPError, httpx.StreamError, OSError) as error:
            raise self._connection_error(error, timeout) from None
        if ends_at := response.headers.get("Bhived-Key-Expires"):
            self._note_expiry(shorten(one_line(ends_at), 40))
        if not (response.is_success or response.status_code in route.also_answers_with):
            raise self._api_error(response, body, response.reason_phrase)
        try:
            return Answer(_parsed(body, route), response)
        except (ValueError, RecursionError):
            raise self._api_error(response, body, "the body is not the JSON that was expected") from None

    def close(self) -> None:
        pools.release(self, self.config, self.destination)

    def _note_expiry(self, ends_at: str) -> None:
        if self.key_expires_at != ends_at:
            _expiries.put(hash(self.identity), ends_at)
            message = "Your key to %s ends at %s. Run `bhived login`, or ask for a new one."
            logging.getLogger("bhived").warning(message, self.config.shown_url, ends_at)

    def _transport(self) -> httpx.BaseTransport:
        return pools.transport_for(self, self.config, self.destination)

    def _request(self, route: Route, fields: Mapping[str, Any], idempotency_key: str | None) -> httpx.Request:
        def given(names: tuple[str, ...]) -> dict[str, Any]:
            return {name: fields[name] for name in names if name in fields}

        headers = self.headers(not route.is_public)
        headers |= {name: _as_text(each) for name, each in given(route.in_header).items()}
        if idempotency_key and route.takes_idempotency_key:
            headers["Idempotency-Key"] = idempotency_key
        path = route.path.format_map({name: path_segment(_as_text(fields[name])) for name in route.in_path})
        url = str(self.config.url if self.config.is_embedded else self.config.api_url) + path
        body = given(route.in_body) if route.in_body else fields.get("body") if route.takes_whole_body else None
        return httpx.Request(route.method, url, params=given(route.in_query) or None, headers=headers, json=body)

    def _api_error(self, response: httpx.Response, body: bytes, reason: str) -> APIError:
        text = self._masked(body[:_ERROR_BODY_BYTES].decode(errors="replace"))
        if response.is_redirect:
            text = "redirects are not followed; set the API URL to the final address"
        retry_after = response.headers.get("Retry-After")
        return APIError.from_response(response.status_code, text, reason, retry_after, self.config.is_self_hosted)

    def _connection_error(self, error: Exception, timeout: float) -> APIConnectionError:
        url, cause = self.config.shown_url, shorten(one_line(self._masked(str(error))), 200) or "no details"
        failure: APIConnectionError
        if isinstance(error, httpx.TimeoutException | TimeoutError):
            failure = APITimeoutError(f"the request to bhived at {url} timed out after {timeout:g} s")
        elif isinstance(error, _BEFORE_SENDING):
            failure = APIConnectionError(f"Cannot connect to bhived at {url}: {cause}")
        else:
            failure = APIConnectionError(f"the answer from bhived at {url} was lost or broken: {cause}")
        failure.may_have_arrived = not isinstance(error, _BEFORE_SENDING)
        return failure

    def _masked(self, text: str) -> str:
        """Servers and proxies echo keys in their errors. A key of a few letters would match ordinary words."""
        key = self.config.api_key or ""
        return text.replace(key, "***") if len(key) >= 6 else text


def _as_text(value: object) -> str:
    """For a path or a header. JSON spells `true` as servers expect it."""
    return value if isinstance(value, str) else json.dumps(value)


def _parsed(body: bytes, route: Route) -> Any:
    if route.answer is None or (route.may_answer_nothing and not body):
        return None
    data = json.loads(body)
    if not isinstance(data, _JSON_TYPES[route.answer]):
        raise ValueError
    return data


def _pinned(url: str) -> str:
    """The URL, with a database's path made absolute, so that a later `chdir` cannot move the hive."""
    path = url.removeprefix(_SQLITE)
    if path in (url, ":memory:"):
        return url
    try:
        return _SQLITE + str(Path(path).expanduser().absolute())
    except (RuntimeError, OSError) as error:  # There is no such home folder, or the working folder was deleted.
        raise ConfigurationError(f"cannot tell where {path} is: {error}") from None
