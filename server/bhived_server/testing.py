"""A real hive on a loopback port, for tests: it records requests and misbehaves on cue."""

import asyncio
import socket
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

from sqlalchemy import select
from starlette import requests
from starlette.types import Message, Receive, Scope, Send

from bhived_server import keys
from bhived_server.faults import Fault
from bhived_server.hive import Hive
from bhived_server.http.messages import Request, Response
from bhived_server.http.serving.application import Application, ExtraRoute, core_request, replaying, starlette_response
from bhived_server.http.serving.gate import Gate
from bhived_server.http.serving.server import Server, listen
from bhived_server.lessons.store import Store, blank_lesson
from bhived_server.storage import tables
from bhived_server.storage.database import Database
from bhived_spec import HIVE_KEY_PREFIX, Role

_TICK_SECONDS = 0.02


class LocalHive:
    """Use it in a `with` block. It searches by keyword, in a temporary SQLite file unless given `db_url`."""

    url: str
    key: str
    """A key of team `local`."""

    def __init__(self, db_url: str | None = None, *, extra_routes: Sequence[ExtraRoute] = ()) -> None:
        self._db_url = db_url
        self._extra_routes = extra_routes
        self.requests: list[Request] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hive-")))
            db_url = self._db_url or f"sqlite:///{folder / 'hive.db'}"
            self._hive = stack.enter_context(Hive(db_url, keywords_only=True))
            self.key = self.create_key()
            listener = stack.enter_context(listen("127.0.0.1", 0))
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            gate = stack.enter_context(closing(Gate(self._hive)))
            self._application = _FaultyApplication(Application(gate, self._extra_routes), self, listener)
            self._server = self._application.server
            self._server.start()
            stack.callback(self._server.stop)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self.recover()
        self._cleanup.close()

    @property
    def database(self) -> Database:
        return self._hive.database

    @property
    def open_connections(self) -> int:
        return len(self._server.server_state.connections)

    def create_key(
        self,
        team: str = "local",
        public: bool = False,
        hosted: bool = False,
        *,
        role: Role = "writer",
        name: str = "",
        reads: Sequence[str] = (),
    ) -> str:
        """`public` makes a personal key. `hosted` makes one that clients take for the hosted service's."""
        team, prefix = tables.PUBLIC if public else team, "bhv_" if hosted else HIVE_KEY_PREFIX
        return keys.create_key(self.database, team, name=name, role=role, reads=reads, prefix=prefix)

    def drop_team_grant(self, key: str) -> None:
        """From now on the key is a personal one, and its writes are public."""
        this_key = tables.keys.update().where(tables.keys.c.digest == keys.digest(key))
        with self.database.write() as transaction:
            transaction.connection.execute(this_key.values(team=tables.PUBLIC))

    def add(self, title: str, text: str, type: str = "instruction", key: str | None = None) -> str:
        """Store a lesson exactly as given, as the holder of `key`. Returns its id."""
        caller = keys.authenticate(self.database, key or self.key)
        row = blank_lesson() | {"author": caller.author, "type": type, "title": title, "text": text}
        with self.database.write() as transaction:
            Store(transaction, caller.team).insert([row])
        return str(row["id"])

    def lessons(self) -> list[dict[str, Any]]:
        """Every stored lesson of every team, oldest first."""
        with self.database.read() as connection:
            rows = connection.execute(select(tables.lessons).order_by(tables.lessons.c.number))
            return [dict(row) for row in rows.mappings()]

    def script(self, *faults: Fault, path: str | None = None) -> None:
        """Each of the next requests, to `path` if given, meets one of these faults."""
        with self._application.lock:
            self._application.scripted += [(path, fault) for fault in faults]

    def always(self, fault: Fault, path: str | None = None) -> None:
        """Every request, to `path` if given, meets this fault once the script has none for it."""
        with self._application.lock:
            self._application.standing[path] = fault

    def recover(self) -> None:
        """Forget all faults, and drop the connections that hang or drip."""
        with self._application.lock:
            self._application.scripted.clear()
            self._application.standing.clear()
            self._application.recoveries += 1


class _FaultyApplication:
    """Stands in front of the real one. To record every body, it reads them before any key is checked."""

    def __init__(self, real: Application, owner: LocalHive, listener: socket.socket) -> None:
        self._real, self._owner = real, owner
        self.server = _ThreadedServer(self, real.monitor, listener)
        self.lock = threading.Lock()
        self.scripted: list[tuple[str | None, Fault]] = []
        self.standing: dict[str | None, Fault] = {}
        self.recoveries = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            request = core_request(scope, await requests.Request(scope, receive).body())
        except requests.ClientDisconnect:
            return
        with self.lock:
            self._owner.requests.append(request)
            fault, recoveries = self._next_fault(request.path), self.recoveries
        if fault is None or fault.commit:
            await self._real(scope, replaying(request.body, receive), _discard if fault else send)
        if fault is None:
            return
        if isinstance(fault.reply, Response):
            await starlette_response(fault.reply)(scope, receive, send)
            return

        disconnected = asyncio.ensure_future(receive())
        if fault.reply == "drip":
            headers = [(b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
        while fault.reply != "drop" and self.recoveries == recoveries and not disconnected.done():
            if fault.reply == "drip":
                await send({"type": "http.response.body", "body": b" ", "more_body": True})
            await asyncio.wait([disconnected], timeout=_TICK_SECONDS)
        self.server.drop_connections(request.client_port)
        await disconnected

    def _next_fault(self, path: str) -> Fault | None:
        for position, (wanted, _) in enumerate(self.scripted):
            if wanted in (None, path):
                return self.scripted.pop(position)[1]
        return self.standing.get(path) or self.standing.get(None)


async def _discard(message: Message) -> None:
    pass


class _ThreadedServer(Server):
    """Stops at once, where uvicorn polls and lingers for a fifth of a second."""

    def start(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        self._thread = threading.Thread(
            target=self._loop.run_until_complete, args=[self.serve()], name="hive", daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()
        self._loop.close()

    def drop_connections(self, client_port: int | None = None) -> None:
        connections: list[Any] = list(self.server_state.connections)
        for connection in connections:
            if client_port is None or (connection.client and connection.client[1] == client_port):
                connection.transport.abort()

    async def main_loop(self) -> None:
        await self._stopping.wait()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self.stop_accepting()
        while self.server_state.connections or len(asyncio.all_tasks()) > 1:
            self.drop_connections()
            await asyncio.sleep(0.001)
