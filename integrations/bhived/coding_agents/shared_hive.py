"""Lets each editor window's MCP server use the embedded hive in the helper process, so that one model is loaded."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx

from bhived import BhivedClient, BhivedConfig, ConfigurationError

from . import settings
from .choice import Choice
from .helper_link import HelperLink, NoHelperError
from .sources import with_every_source

_BYTES = "latin-1"  # Carries any bytes through JSON unchanged.


def agent_client(choice: Choice) -> BhivedClient:
    """A client for the sources that this session's hook uses."""
    helper = HelperLink(choice.settings)
    settings.apply(choice.settings)
    client = with_every_source(BhivedClient(user_agent="mcp"), choice)
    with suppress(NoHelperError):
        for source in (client.operations, *client.operations.others.values()):
            if source.config.is_embedded:
                helper.connect(source.config.timeout).close()  # Started now, it is ready by the first prompt.
                source.http_client = httpx.Client(transport=_HelperTransport(helper, source.config), trust_env=False)
    return client


class _HelperTransport(httpx.BaseTransport):
    def __init__(self, helper: HelperLink, config: BhivedConfig) -> None:
        self._helper = helper
        self._hive = {"api_url": config.api_url, "follows": config.follows, "create_hive": config.create_hive}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        timeouts = request.extensions["timeout"]
        fields = {"method": request.method, "url": str(request.url), "timeout": timeouts, **_packed(request)}
        try:
            answer = self._helper.ask({"request": fields | {"hive": self._hive}}, timeouts["read"])
        except NoHelperError as error:
            raise httpx.ConnectError(str(error)) from None
        match answer:
            case {"status": int(status), "headers": dict(headers), "body": str(body)}:
                return httpx.Response(status, headers=headers, content=body.encode(_BYTES))
            case {"problem": str(problem)}:
                raise ConfigurationError(problem)
        raise httpx.ReadError(f"the helper process failed; see {settings.own_path('helper.log')}")


def answer(fields: dict[str, Any], open_hive: Callable[[BhivedConfig], httpx.BaseTransport]) -> dict[str, Any]:
    """The helper's end of `_HelperTransport`."""
    request = httpx.Request(
        fields["method"],
        fields["url"],
        headers=fields["headers"],
        content=fields["body"].encode(_BYTES),
        extensions={"timeout": fields["timeout"]},
    )
    try:
        response = open_hive(BhivedConfig(**fields["hive"])).handle_request(request)
    except ConfigurationError as error:
        return {"problem": str(error)}
    return {"status": response.status_code, **_packed(response)}


def _packed(message: httpx.Request | httpx.Response) -> dict[str, Any]:
    return {"headers": dict(message.headers), "body": message.read().decode(_BYTES)}
