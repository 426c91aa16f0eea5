"""The connection that a framework's tools and its recall share, and the options that set it up."""

from dataclasses import dataclass, field
from typing import ClassVar, Self

from bhived._client.clients import AsyncBhivedClient, BhivedClient
from bhived._client.operations import Approver
from bhived._core.settings import BhivedConfig


class BhivedClients:
    """A blocking and an async client with the same settings."""

    integration: ClassVar[str] = ""
    """Set by each integration, and added to the User-Agent header."""

    def __init__(
        self,
        *,
        api_key: str | None = None,
        api_url: str | None = None,
        client: BhivedClient | None = None,
        async_client: AsyncBhivedClient | None = None,
        user_agent: str | None = None,
        approve: Approver | None = None,
        private_only: bool = False,
    ) -> None:
        user_agent = f"{self.integration} {user_agent or ''}".strip()
        first = client or async_client or BhivedClient(api_key, api_url=api_url, user_agent=user_agent)
        blocking = first.operations.with_rules(approve, private_only)
        awaiting = (async_client or first).operations.with_rules(approve, private_only)
        self.sync: BhivedClient = client if client and client.operations is blocking else BhivedClient.around(blocking)
        self.async_: AsyncBhivedClient = (
            async_client if async_client and async_client.operations is awaiting else AsyncBhivedClient.around(awaiting)
        )

    @property
    def config(self) -> BhivedConfig:
        return self.sync.config

    def with_key(self, api_key: str) -> Self:
        return type(self)(client=self.sync.with_key(api_key), async_client=self.async_.with_key(api_key))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.config!r})"

    def __deepcopy__(self, _: object) -> Self:
        return self  # Frameworks copy tools freely, and the copies should share the connection.


@dataclass(kw_only=True, eq=False, repr=False)
class ConnectionOptions:
    api_key: str | None = field(default=None, repr=False)
    """Else `BHIVED_API_KEY`, else the key in `~/.bhived/config.json`."""
    api_url: str | None = None
    """Else `BHIVED_API_URL`, else the hosted service. `sqlite:///lessons.db` is a private hive."""
    client: BhivedClient | None = None
    async_client: AsyncBhivedClient | None = None
    clients: BhivedClients | None = None
    """Overrides the options above."""

    def connect(self, kind: type[BhivedClients]) -> BhivedClients:
        return self.clients or kind(
            api_key=self.api_key, api_url=self.api_url, client=self.client, async_client=self.async_client
        )
