"""The three questions that the helper process answers: a hook's event, a request for its hive, and doctor's check."""

import logging
from functools import cached_property
from typing import Any

import httpx

from bhived import BhivedClient, BhivedConfig, BhivedError
from bhived._transport.pools import transport_for
from bhived.recall import Recall
from bhived_spec.hosts import HOSTS

from . import conversations, events, shared_hive
from .advice import text_for
from .destination import name_of, on_failure_setting

_CHECK_SECONDS = 5

log = logging.getLogger("bhived.helper")


class Answers:
    """For the settings in this process's environment."""

    def to(self, question: dict[str, Any]) -> object:
        match question:
            case {"event": {"host": str(host), "name": str(name), "payload": dict(payload)}} if host in HOSTS:
                return self._event(HOSTS[host], name, payload)
            case {"request": request}:
                return shared_hive.answer(request, self._hive)
            case {"check": _}:
                return self._check()
        return None

    @cached_property
    def _client(self) -> BhivedClient:
        return BhivedClient(user_agent="coding-agent")

    @cached_property
    def _recall(self) -> Recall[None]:
        return Recall(client=self._client, on_failure=on_failure_setting(), show_query_id=True)

    def _hive(self) -> httpx.BaseTransport:
        return transport_for(self, self._client.config, self._client.operations.destination)

    def _event(self, host: events.Host, name: str, payload: dict[str, Any]) -> dict[str, Any] | None:
        event = events.read_event(host, name, payload)
        if event is None:
            return None
        try:
            with conversations.remembered(event.conversation) as memory:
                text = text_for(event, self._recall, memory)
        except (BhivedError, TimeoutError) as error:
            log.warning("%s", error)
            return None
        return events.reply(host, name, text) if text else None

    def _check(self) -> dict[str, str]:
        try:
            with BhivedClient(config=BhivedConfig.resolve(timeout=_CHECK_SECONDS, warmup_retries=0)) as client:
                client.get_plan()
                return {"destination": name_of(client.config)}
        except BhivedError as error:
            return {"problem": str(error)}
