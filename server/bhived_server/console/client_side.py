"""What the console needs from the client. The hive never imports the client, so the command line hands this in."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

Search: TypeAlias = Callable[[dict[str, Any]], dict[str, Any]]
"""From the body of a search request to the body of its response."""


class Preview(NamedTuple):
    block: str
    """What recall would add to the model's request. Empty if nothing."""
    lesson_ids: Sequence[str]
    """The lessons in the block."""


class ClientSide(Protocol):
    def refuse_credentials(self, operation: str, fields: Mapping[str, Any]) -> None:
        """Raises `RequestError` if the guard would not let a client send this change."""

    def failure(self, pasted: str) -> dict[str, Any]:
        """What is telling in a failed command's output, masked and as the API has it. Raises `RequestError`."""

    def preview(
        self, search: Search, text: str, *, is_output: bool, command: str, project: dict[str, Any] | None
    ) -> Preview:
        """Runs recall on a failed command's output, or else on a user's message."""
