"""What a team's agents really send, against a served hive and Chroma's server. Prints Markdown tables.

Real runs pass through `Recall` once, and its requests are recorded. Many clients then send those again, to each server
in turn. Chroma's clients run the same model themselves, as its own client does.
"""

import argparse
import http.client
import json
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import IO, Any, NamedTuple

import httpx

from bhived import BhivedClient
from bhived.learning import wait_until_sent
from bhived.recall import Ledger, Recall

from .harness import row, table
from .learning import read_runs, tool_result
from .search_peers import PeerModel, peer_vectors
from .search_sets import read_lines

Record = dict[str, Any]

_BIN = Path(sys.executable).parent
_TURNS = 3
_RESULTS = 5


class Call(NamedTuple):
    path: str
    body: Record

    @property
    def kind(self) -> str:
        return str(self.body.get("trigger") or self.path.rpartition("/")[2])


@dataclass
class Server:
    name: str
    process: subprocess.Popen[bytes]
    port: int
    translate: Callable[[Call], Call]
    key: str = ""
    seconds: float = 0
    durations: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    @property
    def rate(self) -> float:
        return sum(map(len, self.durations.values())) / self.seconds

    def take_turn(self, calls: list[Call], clients: int) -> None:
        """A server runs only in its turns, so work that it puts off slows no other."""
        waiting = iter(calls)
        self.process.send_signal(signal.SIGCONT)
        start = time.perf_counter()
        with ThreadPoolExecutor(clients) as threads:
            list(threads.map(self._send, [waiting] * clients))
        self.seconds += time.perf_counter() - start
        self.process.send_signal(signal.SIGSTOP)

    def _send(self, calls: Iterator[Call]) -> None:
        """http.client is lean, which leaves the processor to the server."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            for call in calls:
                start = time.perf_counter()
                path, body = self.translate(call)
                headers = {"X-API-Key": self.key, "Content-Type": "application/json"}
                connection.request("POST", path, json.dumps(body).encode(), headers)
                answer = (response := connection.getresponse()).read()
                if response.status >= http.client.MULTIPLE_CHOICES:
                    sys.exit(f"{self.name} answered {path} with {response.status}: {answer!r}")
                self.durations[call.kind].append(time.perf_counter() - start)


def record_calls(runs: list[Record], hive: Server) -> list[Call]:
    """The hive learns from the runs meanwhile, so it has briefings to give and outcomes to record."""
    calls: list[Call] = []

    def record(request: httpx.Request) -> None:
        if request.content:
            calls.append(Call(request.url.path, json.loads(request.content)))

    with httpx.Client(event_hooks={"request": [record]}) as recording:
        for run in runs:
            url = f"http://127.0.0.1:{hive.port}"
            client = BhivedClient(hive.key, api_url=url, project=run["project"], http_client=recording)
            recall, ledger = Recall[None](client=client, learn=True, deadline=60), Ledger()
            recall.block_for(run["task"], ledger=ledger)
            for step in run["steps"]:
                recall.block_for(results=[tool_result(step)], ledger=ledger)
            wait_until_sent(60)
    return calls


@contextmanager
def serving_hive(lessons: Path, folder: Path, log: IO[bytes]) -> Iterator[Server]:
    def in_a_new_conversation(call: Call) -> Call:  # The hive counts each conversation once, and would write nothing.
        return Call(call.path, call.body | {"conversation": uuid.uuid4().hex}) if "conversation" in call.body else call

    database = ("--db", f"sqlite:///{folder}/hive.db")
    subprocess.run([_BIN / "bhived", "import", lessons, *database], stdout=log, stderr=log, check=True)
    key = subprocess.check_output([_BIN / "bhived", "keys", "create", *database], stderr=log, text=True).strip()
    with _started([_BIN / "bhived", "serve", *database], "/health", log) as (process, port):
        yield Server("bhived", process, port, in_a_new_conversation, key)


@contextmanager
def serving_chroma(lessons: list[Record], folder: Path, log: IO[bytes]) -> Iterator[Server]:
    """A search is a query with the same text, a briefing reads a few lessons, and anything else updates a count."""
    model, chromadb = PeerModel(padded=False, threads=1), import_module("chromadb")
    command = [_BIN / "chroma", "run", "--host", "127.0.0.1", "--path", folder / "chroma"]
    with _started(command, "/api/v2/heartbeat", log) as (process, port):
        client = chromadb.HttpClient("127.0.0.1", port, settings=chromadb.Settings(anonymized_telemetry=False))
        cosine = {"hnsw": {"space": "cosine"}}
        collection = client.create_collection("lessons", embedding_function=None, configuration=cosine)
        ids = [each["id"] for each in lessons]
        collection.add(ids, peer_vectors(lessons), documents=[f"{each['title']}\n{each['text']}" for each in lessons])
        base = f"/api/v2/tenants/{client.tenant}/databases/{client.database}/collections/{collection.id}"

        def translate(call: Call) -> Call:
            if text := call.body.get("query"):
                return Call(f"{base}/query", {"query_embeddings": [model.embed(text).tolist()], "n_results": _RESULTS})
            if call.kind == "briefing":
                return Call(f"{base}/get", {"ids": ids[:_RESULTS]})
            return Call(f"{base}/update", {"ids": ids[:1], "metadatas": [{"seen": time.time()}]})

        yield Server("Chroma's server, queries not padded", process, port, translate)


@contextmanager
def _started(command: list[Any], health: str, log: IO[bytes]) -> Iterator[tuple[subprocess.Popen[bytes], int]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*command, "--port", str(port)], stdout=log, stderr=log) as process:
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}{health}").is_success:
                        break
                time.sleep(0.1)
            else:
                sys.exit(Path(log.name).read_text())
            yield process, port
        finally:
            process.kill()


def print_table(servers: list[Server]) -> None:
    kinds = sorted(servers[0].durations, key=lambda kind: -len(servers[0].durations[kind]))
    table("Served", "Calls a second", *(f"{kind} p50 / p99, ms" for kind in kinds))
    row("Calls in one turn", "", *(str(len(servers[0].durations[kind]) // _TURNS) for kind in kinds))
    for server in servers:
        cuts = (statistics.quantiles(server.durations[kind], n=100, method="inclusive") for kind in kinds)
        rate = f"{server.rate:.0f}, {server.rate / servers[-1].rate:.2f}x"
        row(server.name, rate, *(f"{each[49] * 1000:.0f} / {each[98] * 1000:.0f}" for each in cuts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, required=True, help="a folder with runs.jsonl.xz")
    parser.add_argument("--lessons", type=Path, required=True, help="a lessons.jsonl that both servers hold")
    parser.add_argument("--clients", type=int, default=64)
    args = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        log = stack.enter_context((folder / "log").open("wb"))
        hive = stack.enter_context(serving_hive(args.lessons, folder, log))
        calls = record_calls(read_runs(args.runs), hive)
        servers = [hive, stack.enter_context(serving_chroma(read_lines(args.lessons), folder, log))]
        for server in servers * _TURNS:
            server.take_turn(calls, args.clients)
        print_table(servers)


if __name__ == "__main__":
    main()
