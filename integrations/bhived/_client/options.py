"""The pair of clients that a framework's tools and its recall share, and the options that set it up."""

from dataclasses import dataclass, field
from os import PathLike
from typing import ClassVar, Self

from bhived._client.clients import AsyncBhivedClient, BhivedClient, adjusted
from bhived._client.operations import Approver, Operations
from bhived._client.projects import ProjectOption
from bhived._core.settings import BhivedConfig


class BhivedClients:
    """A blocking client in `sync` and an async one in `async_`, with the same settings."""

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
        upstream: str | BhivedConfig | BhivedClient | AsyncBhivedClient | None = None,
        project: ProjectOption | None = None,
    ) -> None:
        """The arguments are those of `BhivedClient`.

        A given `client` or `async_client` lends its connection and its rules. An `api_key` replaces that client's key.
        """
        user_agent = f"{self.integration} {user_agent or ''}".strip()
        given = client or async_client
        first = given or BhivedClient(api_key, api_url=api_url, user_agent=user_agent)

        def with_options(operations: Operations) -> Operations:
            if given and api_key is not None:
                operations = operations.with_key(api_key)
            return adjusted(operations, approve, private_only, upstream, project)

        blocking = with_options(first.operations)
        awaiting = with_options(async_client.operations) if client and async_client else blocking
        self.sync: BhivedClient = client if client and client.operations is blocking else BhivedClient.around(blocking)
        self.async_: AsyncBhivedClient = (
            async_client if async_client and async_client.operations is awaiting else AsyncBhivedClient.around(awaiting)
        )

    @property
    def config(self) -> BhivedConfig:
        """The settings in use."""
        return self.sync.config

    @property
    def identity(self) -> int:
        """Stands for the hive and the key. Put it in the keys of a table that must keep users apart."""
        return hash((self.sync.operations.identity, self.async_.operations.identity))

    def with_key(self, api_key: str) -> Self:
        """Both clients for one user's key, on the same connections."""
        return type(self)(client=self.sync.with_key(api_key), async_client=self.async_.with_key(api_key))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.config!r})"

    def __deepcopy__(self, _: object) -> Self:
        return self  # Frameworks copy tools freely, and the copies should share the connection.


@dataclass(kw_only=True, eq=False, repr=False)
class ConnectionOptions:
    api_key: str | None = field(default=None, repr=False)
    """Else the key of a given client, else `BHIVED_API_KEY`, else the one in `~/.bhived/config.json`."""
    api_url: str | None = None
    """Else `BHIVED_API_URL`, else the hosted service. `sqlite:///lessons.db` is a private hive."""
    client: BhivedClient | None = None
    """A client to share. Its URL is used in place of `api_url`."""
    async_client: AsyncBhivedClient | None = None
    """The same, for async calls."""
    clients: BhivedClients | None = None
    """Both clients in one."""
    upstream: str | BhivedConfig | BhivedClient | AsyncBhivedClient | None = None
    """A second hive to read from: its URL, its config or a client of it. Else `BHIVED_UPSTREAM_URL`."""
    project: str | PathLike[str] | None = None
    """The project that the agent works in: a folder such as `"."`, whose `.bhived/lessons/` are read too, or a name."""

    def connect(
        self, kind: type[BhivedClients], approve: Approver | None = None, private_only: bool = False
    ) -> BhivedClients:
        shared = self.clients
        if shared and self.api_key is None and not (self.upstream or self.project or approve or private_only):
            return shared
        return kind(
            api_key=self.api_key,
            api_url=self.api_url,
            client=shared.sync if shared else self.client,
            async_client=shared.async_ if shared else self.async_client,
            approve=approve,
            private_only=private_only,
            upstream=self.upstream,
            project=self.project,
        )
