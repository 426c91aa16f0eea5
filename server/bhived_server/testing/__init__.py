"""A real hive on a loopback port, for tests: it records requests and misbehaves on cue."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

from sqlalchemy import select

from bhived_server import keys
from bhived_server.faults import Fault
from bhived_server.hive import Hive
from bhived_server.http.messages import Request
from bhived_server.http.serving.application import Application, ExtraRoute
from bhived_server.http.serving.gate import Gate
from bhived_server.http.serving.server import listen
from bhived_server.lessons.store import Store, blank_lesson
from bhived_server.storage import tables
from bhived_server.storage.database import Database
from bhived_server.testing.faulty_application import FaultyApplication
from bhived_spec import HIVE_KEY_PREFIX, Role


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
            self._application = FaultyApplication(Application(gate, self._extra_routes), self.requests, listener)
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
        expires_in: float = 0,
    ) -> str:
        """`public` makes a personal key. `hosted` makes one that clients take for the hosted service's."""
        team, prefix = tables.PUBLIC if public else team, "bhv_" if hosted else HIVE_KEY_PREFIX
        rights = {"name": name, "role": role, "reads": reads, "expires_in": expires_in}
        return keys.create_key(self.database, team, prefix=prefix, **rights)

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
