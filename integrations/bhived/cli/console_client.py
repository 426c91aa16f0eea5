"""The guard and recall, for the console. They are the client's, which the hive cannot import."""

import json
from collections.abc import Mapping
from typing import Any

import httpx

from bhived import BhivedClient, BhivedConfig, WriteRefusedError
from bhived._client.projects import Place
from bhived._policy.privacy import Recipient, masked_failure, screen_change
from bhived.failures import pasted_failure
from bhived.recall import Recall, Recalled, ToolResult
from bhived_server.console.client_side import Preview, Search
from bhived_server.errors import RequestError
from bhived_spec import LIMITS, TEAM_KEY_PREFIX

# Nothing is sent there. It only makes the client behave as it does with a team's own hive.
_CONFIG = BhivedConfig(f"{TEAM_KEY_PREFIX}0", "http://localhost")
_OWN_HIVE = Recipient(_CONFIG, is_own=True)
_NOTHING_FOUND = {"query_id": "", "team_recommendations": [], "public_recommendations": []}
_DEADLINE_SECONDS = 30


class ConsoleClient:
    def refuse_credentials(self, operation: str, fields: Mapping[str, Any]) -> None:
        try:
            screen_change(operation, fields, _OWN_HIVE)
        except WriteRefusedError as error:
            raise RequestError(422, f"The {error}".replace("was sent", "was saved")) from None

    def failure(self, pasted: str) -> dict[str, Any]:
        if failure := pasted_failure(pasted):
            return masked_failure(failure.fields(LIMITS["served_failure_lines"]), _OWN_HIVE)
        raise RequestError(422, "The failure has no line to search with. Paste what the command printed.")

    def preview(
        self, search: Search, text: str, *, is_output: bool, command: str, project: dict[str, Any] | None
    ) -> Preview:
        """With recall's default options."""
        hive, recalled = _DirectSearch(search), list[Recalled]()
        with httpx.Client(transport=hive) as http, BhivedClient(config=_CONFIG, http_client=http) as anywhere:
            client = BhivedClient.around(anywhere.operations.within(Place(project))) if project else anywhere
            recall = Recall[None](
                client=client, on_recall=recalled.append, deadline=_DEADLINE_SECONDS, raise_on_error=True
            )
            if is_output:
                block = recall.block_for(results=[ToolResult(text, command, failed=True)])
            else:
                block = recall.block_for(text)
        if hive.failure:
            raise hive.failure
        return Preview(block or "", [note.id for each in recalled for note in (*each.lessons, *each.warnings)])


class _DirectSearch(httpx.BaseTransport):
    """Answers recall's request without a network."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self.failure: Exception | None = None

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        try:
            answer = self._search(json.loads(request.read()))
        except Exception as error:
            # If recall saw it, it would pause its searches, and so everyone's previews.
            self.failure, answer = error, _NOTHING_FOUND
        return httpx.Response(200, stream=httpx.ByteStream(json.dumps(answer).encode()))
