from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from bhived_server import faults
from bhived_server.testing import LocalHive
from hive_support import ENUM, Agent, eventually


@pytest.fixture
def db_url(sqlite_url):
    return sqlite_url


def test_scripted_faults_are_met_in_order_on_their_path(served, ana):
    served.script(faults.in_progress(0.25), faults.rate_limited(7), path="/v1/memories")
    served.script(faults.warming(), faults.respond(520, b"<html>"))
    assert "models_warming" in ana.get("/health").text
    busy, limited, odd, fine = (ana.try_write(ENUM) for _ in range(4))
    assert busy.json()["detail"] == {"error": "write_in_progress", "retry_after_seconds": 0.25}
    assert (limited.status_code, limited.headers["Retry-After"]) == (429, "7")
    assert (odd.status_code, odd.text, fine.status_code) == (520, "<html>", 201)


def test_requests_and_connections_are_seen(served, ana):
    served.add("Not a request", ENUM)
    ana.search("one")
    ana.get("/health")
    search, health = served.requests
    assert (search.method, search.path, search.json, health.json) == (
        "POST",
        "/v2/query",
        {"query": "one"},
        None,
    )
    assert search.headers["x-api-key"] == ana.headers["X-API-Key"]
    assert (search.client_port, served.open_connections) == (health.client_port, 1)
    ana.close()
    eventually(lambda: served.open_connections == 0)


def test_a_lost_reply_is_committed(served, ana):
    served.script(faults.lost_reply())
    with pytest.raises(httpx.TransportError):
        ana.write(ENUM, once="k" * 32)
    assert [lesson["id"] for lesson in served.lessons()] == [ana.add(ENUM, once="k" * 32)]


@pytest.mark.parametrize("commit", [False, True])
def test_a_hang_lasts_until_recovery(served, ana, commit):
    served.always(faults.hang(commit))
    with ThreadPoolExecutor() as threads:
        write = threads.submit(ana.write, ENUM)
        eventually(lambda: served.requests and len(served.lessons()) == commit)
        assert not write.done()
        served.recover()
        assert isinstance(write.exception(), httpx.TransportError)
    assert ana.page()["total"] == commit


def test_a_drip_goes_on_until_the_hive_stops(stack):
    with LocalHive() as hive:
        hive.always(faults.drip())
        response = stack.enter_context(stack.enter_context(Agent(hive.url)).stream("GET", "/health"))
        chunks = response.iter_raw()
        assert response.status_code == 200
        assert all(next(chunks) for _ in range(3))
    with pytest.raises(httpx.TransportError):
        list(chunks)


def test_hosted_keys_lack_the_hives_prefix(served, agent):
    hosted = agent(hosted=True)
    assert (served.key[:6], hosted.headers["X-API-Key"][:4]) == ("bhive_", "bhv_")
    assert hosted.get("/v1/subscription").json() == {"plan": "team"}
