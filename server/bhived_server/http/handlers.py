"""The table of what the hive does for each operation of the spec, and who may ask for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from bhived_server.hive import Hive
from bhived_server.http.health import read_health
from bhived_server.http.messages import Reply
from bhived_server.keys import Caller
from bhived_server.lessons import reading, removal, writing
from bhived_server.storage.tables import PUBLIC


@dataclass(frozen=True)
class Call:
    """A request that has passed the spec's checks."""

    hive: Hive
    caller: Caller
    arguments: dict[str, Any]
    """The fields of the path, the query string and the body, by their names in the spec."""
    idempotency_key: str | None = None


@dataclass(frozen=True)
class Handler:
    answer: Callable[[Call], Reply]
    role: Literal["reader", "writer", "admin"] | None
    """The least role that may call it. None needs no key."""
    writes: bool = False


def _query(call: Call) -> Reply:
    return Reply(call.hive.search(call.caller, call.arguments))


def _write_memory(call: Call) -> Reply:
    vectors = call.hive.vector_columns(call.arguments["title"], call.arguments["text"])
    result, replayed = writing.write(call.hive.database, call.caller, call.arguments, vectors, call.idempotency_key)
    return Reply(result, {"Idempotency-Replayed": "true"} if replayed else {})


def _read_memory(call: Call) -> Reply:
    with call.hive.database.read() as connection:
        return Reply(reading.read_lesson(connection, call.hive.retrievals, call.caller, call.arguments["memory_id"]))


def _list_memories(call: Call) -> Reply:
    with call.hive.database.snapshot() as connection:
        return Reply(reading.list_lessons(connection, call.hive.retrievals, call.caller, call.arguments))


def _archive_memory(call: Call) -> Reply:
    removal.set_archived(call.hive.database, call.caller, call.arguments["memory_id"], archived=True)
    return _read_memory(call)


def _restore_memory(call: Call) -> Reply:
    removal.set_archived(call.hive.database, call.caller, call.arguments["memory_id"], archived=False)
    return _read_memory(call)


def _read_subscription(call: Call) -> Reply:
    return Reply({"plan": "free" if call.caller.team == PUBLIC else "team"})


HANDLERS = {
    "query": Handler(_query, "reader"),
    "write_memory": Handler(_write_memory, "writer", writes=True),
    "read_memory": Handler(_read_memory, "reader"),
    "list_memories": Handler(_list_memories, "reader"),
    "archive_memory": Handler(_archive_memory, "writer", writes=True),
    "restore_memory": Handler(_restore_memory, "writer", writes=True),
    "read_subscription": Handler(_read_subscription, "reader"),
    "read_health": Handler(lambda call: read_health(call.hive), None),
}


def carry_out(operation: str, call: Call) -> Reply:
    """The one way into the handlers, for the API and the console alike."""
    return HANDLERS[operation].answer(call)
