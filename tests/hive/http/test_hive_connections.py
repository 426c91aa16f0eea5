import http.client
import resource
import socket
from contextlib import suppress

import httpx
import psutil
import pytest
import trustme

from bhived_server.http.serving import connections
from bhived_server.http.serving.monitoring import Monitor
from bhived_server.http.serving.server import listen
from bhived_server.testing.threaded_server import ThreadedServer
from hive_support import Agent, eventually

UPLOAD = b"POST /v2/query HTTP/1.1\r\nHost: hive\r\nContent-Length: 900000\r\n"
HEALTH = b"GET /health HTTP/1.1\r\nHost: hive\r\n\r\n"


@pytest.fixture
def connect(stack):
    return lambda url: stack.enter_context(socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=10))


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.2)


def status(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    response.read()
    return response.status


def is_closed(connection):
    with suppress(ConnectionError):
        return connection.recv(1) == b""
    return True


@pytest.mark.usefixtures("impatient")
def test_a_request_must_arrive_in_time_but_a_connection_may_rest_between_requests(hive, connect, caplog):
    resting, *slow = (connect(hive.url) for _ in range(5))
    for connection in (resting, slow[3]):
        connection.sendall(HEALTH)
        assert status(connection) == 200
    for connection, sent in zip(slow, [b"", UPLOAD, UPLOAD + b"\r\n{", b"GET /hea"], strict=True):
        connection.sendall(sent)
    assert all(map(is_closed, slow))
    resting.sendall(HEALTH)
    assert status(resting) == 200
    assert caplog.text.count("no whole request") == 1


@pytest.mark.usefixtures("impatient")
def test_dripping_wins_no_time(hive, connect):
    connection = connect(hive.url)
    connection.sendall(b"GET /health HTTP/1.1\r\nX: ")
    with pytest.raises(ConnectionError):
        eventually(lambda: connection.sendall(b"x"), seconds=10)


@pytest.mark.usefixtures("impatient")
def test_a_tls_handshake_must_end_in_time(tmp_path, connect, stack):
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "both.pem")
    listener = listen("127.0.0.1", 0)
    server = ThreadedServer(print, Monitor(), listener, str(tmp_path / "both.pem"))
    server.start()
    stack.callback(server.stop)
    assert is_closed(connect(f"https://127.0.0.1:{listener.getsockname()[1]}"))


def test_headers_without_end_are_refused(hive, connect):
    connection = connect(hive.url)
    connection.sendall(b"GET /health HTTP/1.1\r\nX: " + b"x" * connections.HEADER_BYTES)
    assert status(connection) == 400


def test_no_body_is_read_before_its_key_is_checked(sqlite_url, serve, connect):
    server = serve(sqlite_url)
    for key, refusal in [(b"", 401), (b"X-API-Key: bhive_unknown\r\n", 403)]:
        connection = connect(server.url)
        connection.sendall(UPLOAD + key + b"\r\n{")
        assert status(connection) == refusal

    memory = psutil.Process(server.process.pid).memory_info
    before = memory().rss
    for _ in range(200):
        connection = connect(server.url)
        connection.sendall(UPLOAD + b"\r\n" + b" " * 800_000)
        assert status(connection) == 401
    assert memory().rss - before < 10e6


@pytest.mark.parametrize("lowered", ["before the start", "while it runs"])
def test_more_silent_connections_than_descriptors_lock_nobody_out(sqlite_url, serve, connect, lowered):
    limit = resource.RLIMIT_NOFILE, (128, 128)
    if lowered == "before the start":
        server, warning = serve(sqlite_url, preexec_fn=lambda: resource.setrlimit(*limit)), "limit of 96 connections"
    else:
        server, warning = serve(sqlite_url), "Too many open files"
        started = connect(server.url)
        started.sendall(HEALTH)
        assert status(started) == 200
        psutil.Process(server.process.pid).rlimit(*limit)
    first, *_ = [connect(server.url) for _ in range(140)]
    with Agent(server.url) as agent:
        assert agent.get("/health", timeout=10).status_code == 200
    assert is_closed(first)
    assert server.stop().count(warning) == 1
