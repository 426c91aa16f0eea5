"""The blocking and the async client: the same operations, run in two ways."""

import inspect
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import wraps
from typing import Any, ClassVar, Concatenate, Generic, ParamSpec, Self, TypeVar

import httpx

from bhived._client.operations import Approver, Operations
from bhived._core.errors import ConfigurationError
from bhived._core.settings import BhivedConfig, user_key
from bhived._transport.flow import Flow, arun, run
from bhived._transport.link import Link
from bhived_spec import LessonType

P = ParamSpec("P")
T = TypeVar("T")
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)
Operation = Callable[Concatenate[Operations, P], Flow[T]]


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
    ) -> None:
        """
        Args:
            config: Replaces the four settings before it, the environment and the stored file.
            http_client: Your own httpx client, which stays open when this one closes.
            approve: Sees each outgoing lesson, and stops it by returning False. It may be async.
            private_only: Refuse to write unless the service confirms that the lesson stays private.
        """
        config = config or BhivedConfig.resolve(
            api_key=api_key, api_url=api_url, timeout=timeout, warmup_retries=warmup_retries
        )
        if http_client is not None and not isinstance(http_client, self._http_class):
            raise ConfigurationError(f"http_client must be an httpx.{self._http_class.__name__}")
        if http_client is not None and config.is_embedded:
            raise ConfigurationError("an embedded hive makes no HTTP requests, so it takes no http_client")
        self.operations = Operations(Link(config, http_client, user_agent)).with_rules(approve, private_only)

    @classmethod
    def around(cls, operations: Operations) -> Self:
        client = cls.__new__(cls)
        client.operations = operations
        return client

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.config!r})"

    @property
    def config(self) -> BhivedConfig:
        return self.operations.link.config

    @property
    def base_url(self) -> str:
        return self.config.api_url

    @property
    def last_query_id(self) -> str | None:
        """The id of this client's latest query in the current thread or task."""
        return self.operations.last_query_id

    def with_key(self, api_key: str) -> Self:
        """A client for one user's key, on the same connections. A blank key is an error, never a fallback."""
        config = replace(self.config, api_key=user_key(api_key), key_source="argument")
        return self.around(self.operations.with_config(config))


def _writes(
    lesson_type: LessonType, operation: Callable[Concatenate[Operations, LessonType, P], Flow[T]]
) -> Operation[P, T]:
    def write(self: Operations, /, *args: P.args, **kwargs: P.kwargs) -> Flow[T]:
        return operation(self, lesson_type, *args, **kwargs)

    signature = inspect.signature(operation)
    this, _, *parameters = signature.parameters.values()
    write.__signature__ = signature.replace(parameters=[this, *parameters])  # type: ignore[attr-defined]
    write.__name__, write.__doc__ = f"write_{lesson_type}", operation.__doc__
    return write


def _blocking(operation: Operation[P, T]) -> Callable[Concatenate["BhivedClient", P], T]:
    @wraps(operation)
    def method(self: "BhivedClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return run(operation(self.operations, *args, **kwargs))

    return method


def _async(
    operation: Operation[P, T],
) -> Callable[Concatenate["AsyncBhivedClient", P], Coroutine[Any, Any, T]]:
    @wraps(operation)
    async def method(self: "AsyncBhivedClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await arun(operation(self.operations, *args, **kwargs))

    return method


_write_instruction = _writes("instruction", Operations.write_lesson)
_write_mistake = _writes("mistake", Operations.write_lesson)
_write_update = _writes("update", Operations.write_lesson)


class BhivedClient(_Client[httpx.Client]):
    """Searches and writes lessons. It is safe to share between threads and across `fork`."""

    _http_class = httpx.Client

    query = _blocking(Operations.query)
    write_instruction = _blocking(_write_instruction)
    write_mistake = _blocking(_write_mistake)
    write_update = _blocking(_write_update)
    get_lesson = _blocking(Operations.get_lesson)
    list_lessons = _blocking(Operations.list_lessons)
    archive = _blocking(Operations.archive)
    restore = _blocking(Operations.restore)
    get_plan = _blocking(Operations.get_plan)

    def close(self) -> None:
        self.operations.link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncBhivedClient(_Client[httpx.AsyncClient]):
    """`BhivedClient` for asyncio. It is safe to share between event loops too."""

    _http_class = httpx.AsyncClient

    query = _async(Operations.query)
    write_instruction = _async(_write_instruction)
    write_mistake = _async(_write_mistake)
    write_update = _async(_write_update)
    get_lesson = _async(Operations.get_lesson)
    list_lessons = _async(Operations.list_lessons)
    archive = _async(Operations.archive)
    restore = _async(Operations.restore)
    get_plan = _async(Operations.get_plan)

    async def aclose(self) -> None:
        self.operations.link.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
