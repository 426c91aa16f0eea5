"""The blocking and the async client. Their methods are generated from `spec/client.yaml`."""

from typing import ClassVar, Generic, Self, TypeAlias, TypeVar

import httpx

from bhived._client.operations import Approver, Operations
from bhived._client.projects import Place, ProjectOption
from bhived._core import process
from bhived._core.errors import ConfigurationError
from bhived._core.settings import BhivedConfig
from bhived._transport.flow import Flow, arun, run
from bhived_methods.classes import AsyncMethods, BlockingMethods
from bhived_project.marks import PROJECT_FILE

Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)
Upstream: TypeAlias = "str | BhivedConfig | BhivedClient | AsyncBhivedClient"
T = TypeVar("T")


class _Client(Generic[Http]):
    _http_class: ClassVar[type]

    def __init__(
        self,
        api_key: str | None = None,
        *,
        api_url: str | None = None,
        timeout: float | None = None,
        warmup_retries: int | None = None,
        config: BhivedConfig | None = None,
        http_client: Http | None = None,
        user_agent: str | None = None,
        approve: Approver | None = None,
        private_only: bool = False,
        upstream: "Upstream | None" = None,
        project: ProjectOption | None = None,
    ) -> None:
        """An argument that is None comes from the environment, or else from `~/.bhived/config.json`.

        Args:
            api_key: The key. An embedded hive needs none.
            api_url: A server, or a database such as `sqlite:///lessons.db`. By default, the hosted service.
            timeout: The most seconds for each attempt.
            warmup_retries: How often to ask again while the server loads its model.
            config: Replaces the four settings before it, the environment and the stored file.
            http_client: Your own httpx client, which stays open when this one closes.
            user_agent: Is added to the User-Agent header.
            approve: Sees each outgoing lesson, and stops it by returning False. It may be async.
            private_only: Refuse to write unless the service confirms that the lesson stays private.
            upstream: A second hive to read from: its URL, its config or a client of it.
            project: The project that searches and lessons belong to: a folder in it, or a name.
        """
        config = config or BhivedConfig.resolve(
            api_key=api_key, api_url=api_url, timeout=timeout, warmup_retries=warmup_retries
        )
        if http_client is not None and not isinstance(http_client, self._http_class):
            raise ConfigurationError(f"http_client must be an httpx.{self._http_class.__name__}")
        operations = Operations(config, http_client, user_agent)
        self.operations = adjusted(operations, approve, private_only, upstream, project)

    @classmethod
    def around(cls, operations: Operations) -> Self:
        client = cls.__new__(cls)
        client.operations = operations
        return client

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.config!r})"

    @property
    def _flows(self) -> Operations:
        return self.operations

    @property
    def config(self) -> BhivedConfig:
        """The settings in use."""
        return self.operations.config

    @property
    def base_url(self) -> str:
        """The URL of the hive that it writes to."""
        return self.config.api_url

    @property
    def last_query_id(self) -> str | None:
        """The id of this client's latest query in the current thread or task."""
        return self.operations.last_query_id

    @property
    def key_expires_at(self) -> str | None:
        """When the key expires, in ISO 8601. None until an answer has said that this will be soon."""
        return self.operations.key_expires_at

    def with_key(self, api_key: str) -> Self:
        """A client for one user's key, on the same connections. A blank key is an error, never a fallback."""
        return self.around(self.operations.with_key(api_key))


class BhivedClient(_Client[httpx.Client], BlockingMethods):
    """Searches and writes lessons. It is safe to share between threads and across `fork`."""

    _http_class = httpx.Client

    def _run(self, flow: Flow[T]) -> T:
        return run(flow)

    def close(self) -> None:
        """Closes its connections or its embedded hive, unless another client uses them."""
        self.operations.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncBhivedClient(_Client[httpx.AsyncClient], AsyncMethods):
    """`BhivedClient` for asyncio, with the same arguments, and its methods as coroutines. Event loops may share one."""

    _http_class = httpx.AsyncClient

    async def _run(self, flow: Flow[T]) -> T:
        return await arun(flow)

    async def aclose(self) -> None:
        """Closes its connections or its embedded hive, unless another client uses them."""
        self.operations.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def adjusted(
    operations: Operations,
    approve: Approver | None,
    private_only: bool,
    upstream: "Upstream | None",
    project: ProjectOption | None,
) -> Operations:
    """The operations with these options added, or the same object if none is set."""
    operations = operations.with_rules(approve, private_only)
    if isinstance(upstream, str) and upstream.strip():
        upstream = BhivedConfig.resolve_upstream(upstream)
    if isinstance(upstream, BhivedConfig):
        operations = operations.beside("upstream", Operations(upstream, None, operations.user_agent))
    elif isinstance(upstream, _Client):
        operations = operations.beside("upstream", upstream.operations)
    elif upstream is not None and not isinstance(upstream, str):
        raise ConfigurationError(f"upstream must be a URL, a BhivedConfig or a client, not {type(upstream).__name__}")
    operations = operations if project is None else operations.within(Place.of(project))
    is_local = operations.config.api_url.startswith("sqlite:") and "upstream" not in operations.others
    if operations.place and operations.place.marks & {"private", "off"} and not is_local:
        raise ConfigurationError(f"{PROJECT_FILE} keeps this project on this machine, so use a sqlite:/// hive alone")
    return operations


_default_client: BhivedClient | None = None


def get_default_client() -> BhivedClient:
    """The client behind `bhived.query` and `bhived.write_*`, made on first use."""
    global _default_client
    with process.lock:
        _default_client = _default_client or BhivedClient()
        return _default_client


class _DefaultMethods(BlockingMethods):
    """Its methods are the functions of `bhived`. Naming one does not make the client yet."""

    @property
    def _flows(self) -> Operations:
        return get_default_client().operations

    def _run(self, flow: Flow[T]) -> T:
        return run(flow)


default_methods = _DefaultMethods()
