"""One process, many users, threads, tasks, loops and forks."""

import asyncio
import gc
import multiprocessing
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

import bhived
from bhived.recall import Recall
from bhived_server import faults
from support import QUESTION, TEXT, TITLE, eventually


@pytest.fixture
def teams(configured):
    """Each key's team has one lesson, which names the team."""
    keys = {f"team{number}": configured.create_key(team=f"team{number}") for number in range(6)}
    for team, key in keys.items():
        configured.add(TITLE, f"{TEXT} {team}", key=key)
    return keys


def owners(result):
    return [lesson.text.split()[-1] for lesson in result.lessons]


def test_keys_do_not_cross_between_threads(teams):
    operator = bhived.BhivedClient()
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(lambda team: owners(operator.with_key(teams[team]).query(QUESTION)), [*teams] * 5)
    assert list(found) == [[team] for team in teams] * 5


def test_the_last_query_id_crosses_neither_tasks_nor_threads(configured):
    client = bhived.AsyncBhivedClient()

    async def search(started):
        assert client.last_query_id is None
        own = (await client.query(QUESTION)).query_id
        await started.wait()
        return own == client.last_query_id

    async def main():
        await client.query(QUESTION)
        assert await asyncio.to_thread(lambda: client.last_query_id) is None
        assert client.with_key(configured.create_key()).last_query_id is None
        barrier = asyncio.Barrier(4)
        return await asyncio.gather(*(search(barrier) for _ in range(4)))

    assert asyncio.run(main()) == [True] * 4


def test_cookies_do_not_pass_between_keys(configured):
    configured.script(faults.respond(200, "{}", {"Set-Cookie": "session=first-user"}))
    for key in (configured.key, configured.create_key()):
        bhived.BhivedClient(key).query(QUESTION)
    assert "cookie" not in configured.requests[1].headers


def test_one_connection_serves_every_client_and_loop_until_the_last_closes(configured):
    blocking, awaiting = bhived.BhivedClient(), bhived.AsyncBhivedClient()
    for _ in range(3):
        blocking.query(QUESTION)
        asyncio.run(awaiting.query(QUESTION))
    blocking.close()
    asyncio.run(awaiting.query(QUESTION))
    assert len({request.client_port for request in configured.requests}) == 1
    asyncio.run(awaiting.aclose())
    eventually(lambda: configured.open_connections == 0)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_each_side_of_a_fork_gets_its_own_answers(configured):
    client, recall = bhived.BhivedClient(), Recall(cache_size=0)
    configured.add(TITLE, TEXT)

    def ask(name):
        assert all(client.query(f"{name} {n}").raw["query"] == f"{name} {n}" for n in range(20))
        assert recall.block_for(QUESTION)

    ask("before")
    child = multiprocessing.get_context("fork").Process(target=ask, args=["child"])
    child.start()
    ask("parent")
    child.join()
    assert child.exitcode == 0
    ports = {
        name: {r.client_port for r in configured.requests if name in r.json["query"]} for name in ("child", "parent")
    }
    assert not ports["child"] & ports["parent"]


def test_memory_stays_bounded_with_ten_thousand_keys():
    def answer(request):
        refused = request.headers["x-api-key"].endswith("7")
        return httpx.Response(401) if refused else httpx.Response(200, json={"query_id": "q", "pad": "x" * 5000})

    operator = bhived.BhivedClient("operator", http_client=httpx.Client(transport=httpx.MockTransport(answer)))
    recall = Recall(client=operator)

    def serve(numbers):
        for number in numbers:
            recall.clients = bhived.BhivedClients(client=operator.with_key(f"user-key-{number}"))
            recall.block_for(QUESTION)
        gc.collect()

    serve(range(9000))
    tracemalloc.start()
    serve(range(9000, 9500))
    settled, _ = tracemalloc.get_traced_memory()
    serve(range(9500, 10_000))
    grown = tracemalloc.get_traced_memory()[0] - settled
    tracemalloc.stop()
    assert grown < 300_000  # Keeping each answer would take 2.5 MB.


def test_hives_that_nobody_uses_any_more_get_closed(tmp_path, monkeypatch):
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    kept = bhived.BhivedClient(api_url=f"sqlite:///{tmp_path}/kept.db")
    kept.get_plan()
    for tenant in range(40):
        bhived.BhivedClient(api_url=f"sqlite:///{tmp_path}/{tenant}.db").get_plan()
    still_open = {Path(file.path).stem for file in psutil.Process().open_files() if str(tmp_path) in file.path}
    assert "kept" in still_open
    assert len(still_open) < 20
