import asyncio
import itertools
import json
import socket
import threading
import traceback
from contextlib import suppress

import httpx
import pytest

import bhived
from bhived._transport import threads
from bhived_server import faults
from bhived_server.testing import LocalHive
from support import QUESTION, eventually

BROKEN = {
    "520": faults.respond(520, "<html>" + "origin error " * 999),
    "499": faults.respond(499),
    "html-200": faults.respond(200, "<html>Sign in</html>"),
    "empty-200": faults.respond(200),
    "list-200": faults.respond(200, "[]"),
    "deep-200": faults.respond(200, "[" * 200_000),
    "empty-503": faults.respond(503),
    "bad-gzip": faults.respond(200, b"not gzip", {"Content-Encoding": "gzip"}),
    "dropped": faults.lost_reply(),
}


@pytest.mark.parametrize("fault", BROKEN.values(), ids=BROKEN)
def test_a_broken_answer_is_retried_once_and_is_then_our_error(client, hive, clock, fault):
    hive.script(fault)
    assert client.query(QUESTION).query_id
    hive.always(fault)
    with pytest.raises(bhived.BhivedError) as raised:
        client.query(QUESTION)
    assert len(str(raised.value)) < 400
    assert (len(hive.requests), clock.waits) == (4, [0.5, 0.5])


@pytest.mark.parametrize(
    ("fault", "kind", "fragment"),
    [
        (faults.respond(401, "<html>No</html>"), bhived.AuthenticationError, "Ask the hive's administrator"),
        (faults.respond(403), bhived.AuthenticationError, r"bhived API error \(403\)"),
        (faults.rate_limited(7), bhived.RateLimitError, "Too many requests"),
        (faults.respond(400, '{"detail": "in words"}'), bhived.APIError, ": in words"),
        (faults.respond(400, '{"detail": {"error": "odd"}}'), bhived.APIError, "odd"),
        (faults.respond(422, '{"detail": [{"loc": ["body", "query"], "msg": "bad"}]}'), bhived.APIError, "query: bad"),
        (faults.respond(307, headers={"Location": "/health"}), bhived.APIError, "redirects are not followed"),
    ],
)
def test_a_refusal_is_readable_and_not_retried(client, hive, fault, kind, fragment):
    hive.script(fault)
    with pytest.raises(kind, match=fragment):
        client.query(QUESTION)
    assert len(hive.requests) == 1


@pytest.mark.parametrize("body", [{"detail": "c"}, {"detail": {"error": "c"}}, {"error": "c"}])
def test_a_code_is_found_in_each_place(body):
    assert bhived.APIError.from_response(400, json.dumps(body), "Bad", None).code == "c"


def test_warm_up_has_its_own_budget(client, hive, clock):
    hive.script(faults.respond(500))
    hive.always(faults.warming())
    with pytest.raises(bhived.APIError) as raised:
        client.query(QUESTION)
    assert raised.value.code == "models_warming"
    assert clock.waits == [0.5, 1, 2, 4, 8, 10]


@pytest.mark.parametrize("fault", [faults.hang(), faults.drip()], ids=["hang", "drip"])
def test_a_server_that_never_finishes_times_out(connect, hive, fault):
    hive.always(fault)
    with pytest.raises(bhived.APITimeoutError, match="timed out"):
        connect(timeout=0.1).query(QUESTION)


def test_a_closed_port_cannot_be_connected_to(connect):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        client = connect(api_url=f"http://127.0.0.1:{reserved.getsockname()[1]}")
        with pytest.raises(bhived.APIConnectionError, match="Cannot connect"):
            client.query(QUESTION)
        with pytest.raises(bhived.APIConnectionError):  # Not "unknown": it never left.
            client.write_update("text", "title")


def test_a_response_without_end_is_cut_off(clock):
    endless = httpx.MockTransport(lambda _: httpx.Response(200, content=itertools.repeat(b" " * 2**20)))
    with pytest.raises(bhived.APIConnectionError, match="larger than 32 MiB"):
        bhived.BhivedClient("key", http_client=httpx.Client(transport=endless)).query(QUESTION)


def test_an_echoed_key_is_masked(client, hive):
    hive.script(faults.respond(403, json.dumps({"detail": f"unknown key {hive.key}"})))
    with pytest.raises(bhived.AuthenticationError) as raised:
        client.query(QUESTION)
    assert hive.key not in "".join([*traceback.format_exception(raised.value), raised.value.body])


def test_cancelling_a_call_propagates(configured):
    configured.always(faults.hang())

    async def cancel():
        task = asyncio.create_task(bhived.AsyncBhivedClient().query(QUESTION))
        await asyncio.to_thread(eventually, lambda: configured.requests)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())


def test_a_users_http_client_does_not_carry_the_key_through_a_redirect(configured):
    configured.script(faults.respond(307, headers={"Location": "/elsewhere"}))
    with httpx.Client(follow_redirects=True) as http, pytest.raises(bhived.APIError, match="redirects"):
        bhived.BhivedClient(http_client=http).query(QUESTION)
    assert len(configured.requests) == 1


@pytest.mark.parametrize("own_http_client", [False, True])
def test_headers_that_drip_time_out(clock, own_http_client):
    stop = threading.Event()

    def drip(listener):
        with listener.accept()[0] as connection, suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not stop.wait(0.01):
                connection.sendall(b"a")

    with socket.create_server(("127.0.0.1", 0)) as listener, httpx.Client() as http:
        threading.Thread(target=drip, args=[listener], daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        client = bhived.BhivedClient("key", api_url=url, timeout=0.2, http_client=http if own_http_client else None)
        with pytest.raises(bhived.APITimeoutError):
            client.query(QUESTION)
    stop.set()


def test_cancelled_calls_to_one_server_do_not_starve_another(configured, monkeypatch):
    monkeypatch.setattr(threads, "_MOST_IN_A_LANE", 4)

    async def main(hanging):
        client = bhived.AsyncBhivedClient(hanging.key, api_url=hanging.url)
        tasks = [asyncio.create_task(client.query(QUESTION)) for _ in range(8)]
        await asyncio.to_thread(eventually, lambda: len(hanging.requests) >= 4)
        for task in tasks:
            task.cancel()
        return await bhived.AsyncBhivedClient(timeout=5).query(QUESTION)

    with LocalHive() as hanging:
        hanging.always(faults.hang())
        assert asyncio.run(main(hanging)).query_id
