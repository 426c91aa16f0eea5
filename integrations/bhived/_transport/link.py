"""One attempt at one request: sending it, capping the reply, and turning every failure into our errors."""

from collections.abc import Callable
from contextlib import aclosing, closing
from functools import cached_property
from typing import NamedTuple, TypeVar

import httpx

from bhived._core import process
from bhived._core.errors import APIConnectionError, APIError, APITimeoutError
from bhived._core.settings import BhivedConfig
from bhived._core.text import one_line, shorten
from bhived._transport.flow import Flow, off_loop
from bhived._transport.pools import destination_of, pool_for
from bhived_api import Client
from bhived_api.errors import UnreadableBodyError
from bhived_spec import LIMITS, VERSION

T = TypeVar("T")
HttpClient = httpx.Client | httpx.AsyncClient

_BEFORE_SENDING = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_ERROR_BODY_BYTES = 65_536


class Link:
    """The way to one hive with one key."""

    def __init__(self, config: BhivedConfig, http_client: HttpClient | None, user_agent: str | None) -> None:
        self.config = config
        self.http_client = http_client
        self.user_agent = user_agent
        self.destination = destination_of(config)
        self.identity = self.destination, None if config.is_embedded else config.api_key

    @cached_property
    def api(self) -> Client:
        """The request builder. Raises if there is no key, or if it must not be sent."""
        headers = {
            "Accept": "application/json",
            "User-Agent": f"bhived-python/{VERSION} {self.user_agent or ''}".strip(),
        }
        if self.config.is_embedded:
            return Client(str(self.config.url), headers)
        headers |= {"X-API-Key": self.config.key_to_send(), "Accept-Encoding": "gzip"}
        return Client(self.config.api_url, headers)

    def attempt(
        self, request: httpx.Request, parse: Callable[[bytes], T], timeout: float
    ) -> Flow[tuple[T, httpx.Headers]]:
        try:
            response, body = yield _Exchange(self, request, timeout)
        except (httpx.HTTPError, httpx.StreamError, OSError) as error:
            raise self._connection_error(error, timeout) from None
        reason = response.reason_phrase
        if response.is_success:
            try:
                return parse(body), response.headers
            except UnreadableBodyError as error:
                reason = str(error)
        text = self._masked(body[:_ERROR_BODY_BYTES].decode(errors="replace"))
        if response.is_redirect:
            text = "redirects are not followed; set the API URL to the final address"
        raise APIError.from_response(response.status_code, text, reason, response.headers.get("Retry-After"))

    def close(self) -> None:
        pool_for(self.config, self.destination).release(self)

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


class _Exchange(NamedTuple):
    link: Link
    request: httpx.Request
    timeout: float

    def run(self) -> tuple[httpx.Response, bytes]:
        link, body = self.link, _Body(self.timeout)
        if isinstance(link.http_client, httpx.Client):
            response = link.http_client.send(self._built_by(link.http_client), stream=True, follow_redirects=False)
        else:
            self.request.extensions["timeout"] = dict.fromkeys(("connect", "read", "write", "pool"), self.timeout)
            transport = pool_for(link.config, link.destination).transport(link, link.config)
            response = transport.handle_request(self.request)
        with closing(response):
            for chunk in response.iter_bytes():
                body.add(chunk)
        return response, bytes(body.content)

    async def arun(self) -> tuple[httpx.Response, bytes]:
        import asyncio

        client = self.link.http_client
        if self.link.config.is_embedded:
            return await off_loop(self.run)
        async with asyncio.timeout(self.timeout):
            if not isinstance(client, httpx.AsyncClient):
                return await off_loop(self.run)
            body = _Body(self.timeout)
            response = await client.send(self._built_by(client), stream=True, follow_redirects=False)
            async with aclosing(response):
                async for chunk in response.aiter_bytes():
                    body.add(chunk)
            return response, bytes(body.content)

    def _built_by(self, client: HttpClient) -> httpx.Request:
        """The request, with the default headers of the user's own client."""
        ours = self.request
        return client.build_request(
            ours.method, ours.url, content=ours.content, headers=ours.headers, timeout=self.timeout
        )


class _Body:
    """httpx times each read by itself, so a body that drips or never ends has to be stopped here."""

    def __init__(self, timeout: float) -> None:
        self.content = bytearray()
        self._deadline = process.now() + timeout

    def add(self, chunk: bytes) -> None:
        if self.content and process.now() > self._deadline:
            raise TimeoutError
        self.content += chunk
        if len(self.content) > LIMITS["response_bytes"]:
            raise httpx.ReadError(f"it is larger than {LIMITS['response_bytes'] // 2**20} MiB")
