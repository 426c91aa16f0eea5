import asyncio
import inspect

import pytest

from bhived import AsyncBhivedClient, BhivedClient


class Awaited:
    """The async client behind the blocking one's interface."""

    def __init__(self, client, runner):
        self._client, self._runner = client, runner

    def __getattr__(self, name):
        member = getattr(self._client, name)
        if not inspect.iscoroutinefunction(member):
            return member
        return lambda *args, **kwargs: self._runner.run(member(*args, **kwargs))


@pytest.fixture(params=["sync", "async"])
def connect(request, hive, clock):
    """Builds clients of the hive. Tests that use it run on both kinds of client."""
    with asyncio.Runner() as runner:

        def build(api_key=hive.key, **options):
            options.setdefault("api_url", hive.url)
            if request.param == "sync":
                return BhivedClient(api_key, **options)
            return Awaited(AsyncBhivedClient(api_key, **options), runner)

        yield build


@pytest.fixture
def client(connect):
    return connect()
