import asyncio
import json
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse

from bhived_server.errors import RequestError
from bhived_server.http.serving import rate_limit
from bhived_server.http.serving.application import keyed_route
from bhived_server.http.serving.gate import Gate
from bhived_server.keys import LOCAL, Caller
from bhived_server.storage import waiting
from bhived_server.testing import LocalHive
from bhived_spec import LIMITS
from hive_support import Agent

MEGABYTE = json.dumps({"query": "q", "padding": "x" * 1_000_000}).encode()


@pytest.fixture
def time(monkeypatch):
    """The rate limit's clock, which stands still."""
    time = SimpleNamespace(now=0.0, monotonic=lambda: time.now)
    monkeypatch.setattr(rate_limit, "time", time)
    return time


@pytest.mark.parametrize("chunked", [False, True])
def test_a_key_that_sends_too_many_bytes_waits_and_no_other_does(hive, member, time, chunked):
    answers = [member.post("/v2/query", content=iter([MEGABYTE]) if chunked else MEGABYTE) for _ in range(6)]
    assert [answer.status_code for answer in (*answers[:4], answers[-1])] == [200] * 4 + [429]
    assert answers[-1].headers["Content-Type"] == "text/plain"
    with Agent(hive.url, hive.create_key()) as other:
        assert other.found("anything") == []
    time.now += int(answers[-1].headers["Retry-After"])
    assert member.found("anything") == []


def test_calls_pass_at_the_stated_rate_for_ever_and_above_it_for_a_while(time):
    limit = rate_limit.RateLimit(100)
    for _ in range(10_000):
        limit.charge("key", 1)
        time.now += 0.01
    limit.charge("key", 100 * rate_limit.BURST_SECONDS + 250)
    with pytest.raises(RequestError, match="100 calls") as refusal:
        limit.charge("key", 1)
    assert refusal.value.headers == {"Retry-After": "3"}


def test_one_keys_backlog_is_not_ahead_of_another_keys_call():
    busy, other = (Caller(name, "team", key_id=name) for name in ("busy", "other"))
    go, done = threading.Event(), []

    async def compete(gate):
        callers = [*[busy] * 100, other]
        calls = asyncio.gather(*(gate.run(each, lambda each=each: go.wait() and done.append(each)) for each in callers))
        await asyncio.sleep(0)
        go.set()
        await calls

    with closing(Gate(hive=None)) as gate:
        asyncio.run(compete(gate))
    assert done.index(other) < 50


def test_writes_that_queue_for_a_lock_share_one_wait(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(waiting, "time", clock)
    go = threading.Event()

    async def queue(gate):
        work = lambda: go.wait() and waiting.seconds_left()  # noqa: E731
        calls = asyncio.gather(*(gate.run(LOCAL, work, writes=True) for _ in range(5)))
        await asyncio.sleep(0)
        clock.now += waiting.LOCK_WAIT_SECONDS - 1
        go.set()
        return await calls

    with closing(Gate(hive=None)) as gate:
        assert asyncio.run(queue(gate)) == [1] * 5


def test_a_key_may_come_as_a_bearer_token(hive):
    with Agent(hive.url) as agent:
        assert agent.get("/v1/me", headers={"Authorization": f"bearer {hive.key}"}).status_code == 200
        refused = agent.get("/v1/me", headers={"Authorization": f"Basic {hive.key}"})
    assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_a_route_that_is_handed_in_gets_checked_keys_and_bounded_bodies():
    async def echo(scope, receive, send):
        request = Request(scope, receive)
        await JSONResponse([request.state.key, request.state.writes, await request.json()])(scope, receive, send)

    with LocalHive(extra_routes=[keyed_route("/echo", lambda api: echo)]) as hive, Agent(hive.url) as agent:
        assert agent.post("/echo", json=1).status_code == 401
        for role, writes in [("reader", False), ("writer", True)]:
            agent.headers["X-API-Key"] = key = hive.create_key(role=role)
            assert agent.post("/echo", json=1).json() == [key, writes, 1]
        assert agent.post("/echo", json=[0] * 20_000).status_code == 400
        assert agent.post("/echo", content=b" " * (LIMITS["request_bytes"] + 1)).status_code == 413
