"""The guard and recall, for the console. They are the client's, which the hive cannot import."""

import json
from collections.abc import Mapping
from typing import Any

import httpx

from bhived import BhivedClient, BhivedConfig, WriteRefusedError
from bhived._policy.privacy import Recipient, screen_change
from bhived.recall import Recall, Recalled, ToolResult
from bhived_server.console.client_side import Preview, Search
from bhived_server.errors import RequestError
from bhived_spec import TEAM_KEY_PREFIX

# Nothing is sent there. It only makes the client behave as it does with a team's own hive.
_CONFIG = BhivedConfig(f"{TEAM_KEY_PREFIX}0", "http://localhost")
_NOTHING_FOUND = {"query_id": "", "team_recommendations": [], "public_recommendations": []}
_DEADLINE_SECONDS = 30


class ConsoleClient:
    def refuse_credentials(self, operation: str, fields: Mapping[str, Any]) -> None:
        try:
            screen_change(operation, fields, Recipient(_CONFIG, is_own=True))
        except WriteRefusedError as error:
            raise RequestError(422, f"The {error}".replace("was sent", "was saved")) from None

    def preview(self, search: Search, text: str, *, is_output: bool, command: str) -> Preview:
        """With recall's default options."""
        hive, recalled = _DirectSearch(search), list[Recalled]()
        with httpx.Client(transport=hive) as http, BhivedClient(config=_CONFIG, http_client=http) as client:
            recall = Recall[None](
                client=client, on_recall=recalled.append, deadline=_DEADLINE_SECONDS, raise_on_error=True
            )
            if is_output:
                block = recall.block_for(results=[ToolResult(text, command, failed=True)])
            else:
                block = recall.block_for(text)
        if hive.failure:
            raise hive.failure
        lessons = [(note.id, note.title) for each in recalled for note in (*each.lessons, *each.warnings)]
        return Preview(hive.query, block or "", lessons)


class _DirectSearch(httpx.BaseTransport):
    """Answers recall's request without a network, and remembers what it asked."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self.query = ""
        self.failure: Exception | None = None

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        fields = json.loads(request.read())
        self.query = fields["query"]
        try:
            answer = self._search(fields)
        except Exception as error:
            # If recall saw it, it would pause its searches, and so everyone's previews.
            self.failure, answer = error, _NOTHING_FOUND
        return httpx.Response(200, stream=httpx.ByteStream(json.dumps(answer).encode()))
