"""The table of what the hive does for each operation of the spec, and who may ask for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection

from bhived_server.errors import RequestError, StorageError
from bhived_server.hive import Hive
from bhived_server.http import access
from bhived_server.http.answered import FOUND, forget_answered
from bhived_server.http.health import read_health
from bhived_server.http.messages import Reply
from bhived_server.keys import CHANGES, Caller, changes, people
from bhived_server.keys.callers import not_allowed
from bhived_server.keys.management import new_secret
from bhived_server.learning import drafts, outcomes, problems
from bhived_server.learning.briefing import briefing
from bhived_server.learning.report import report
from bhived_server.lessons import editing, failures, feedback, removal, review, seen, settings, unanswered, writing
from bhived_server.lessons.answers import put_first, whole
from bhived_server.lessons.overview import overview
from bhived_server.lessons.reading import Reader
from bhived_server.lessons.store import Lesson, Store
from bhived_server.storage.tables import PUBLIC
from bhived_server.storage.waiting import waiting_at_most
from bhived_server.transfer import served
from bhived_spec import Role

_BEST_MATCHES = 100
_REPORT_WAIT_SECONDS = 0.05
_NOTE_WAIT_SECONDS = 2


@dataclass(frozen=True)
class Call:
    """A request that has passed the spec's checks."""

    hive: Hive
    caller: Caller
    arguments: dict[str, Any]
    """The fields of the path, the query string and the body, by their names in the spec."""
    idempotency_key: str | None = None

    def reader(self, connection: Connection) -> Reader:
        return Reader(connection, self.hive.retrievals, self.caller)


@dataclass(frozen=True)
class Handler:
    answer: Callable[[Call], Reply]
    role: Role | None
    """The least role that may call it. None needs no key."""
    writes: bool = False


def _query(call: Call) -> Reply:
    request = call.arguments
    response = call.hive.search(call.caller, request)
    if "failure" in request and "project" in request and request.get("scope") != "global_only":
        with call.hive.database.read() as connection:
            if lesson := problems.lesson_for(connection, call.caller, request["project"], request["failure"]):
                put_first(response, lesson, call.hive.retrievals, request)
    if not request.get("preview"):
        shown = next((hit["id"] for name in FOUND for hit in response[name]), None)
        call.hive.usage.note_search(call.caller.team, request, shown, call.hive.database.secret)
    return Reply(response)


def _write_memory(call: Call) -> Reply:
    vectors = call.hive.vector_columns(call.arguments["title"], call.arguments["text"])
    result, replayed = writing.write(call.hive.database, call.caller, call.arguments, vectors, call.idempotency_key)
    return Reply(result, {"Idempotency-Replayed": "true"} if replayed else {})


def _read_memory(call: Call) -> Reply:
    with call.hive.database.snapshot() as connection:
        reader = call.reader(connection)
        lesson = reader.find(call.arguments["memory_id"], call.arguments.get("team"))
        shown = reader.in_full(lesson)
        # Agents read lessons too, so only a list of reviews can replace what a reviewer was shown before.
        is_to_settle = call.caller.is_admin and lesson.team == call.caller.team and seen.needs_review(lesson)
        is_first_look = is_to_settle and not seen.last_shown(connection, call.caller, lesson.id)
    if is_first_look:
        _note_shown(call, [shown])
    return Reply(shown)


def _list_memories(call: Call) -> Reply:
    text = call.arguments.get("search", "").strip()
    best_matches = call.hive.ranked(call.caller.readable_teams, text, _BEST_MATCHES) if text else []
    if call.arguments.get("only") == "unused" or call.arguments.get("sort") == "retrieved":
        _save_usage(call.hive)
    with call.hive.database.snapshot() as connection:
        return Reply(call.reader(connection).list_lessons(call.arguments, best_matches))


def _edit_memory(call: Call) -> Reply:
    # The model runs before the write lock is taken, so the edit is refused if another has come in between.
    with call.hive.database.read() as connection:
        before = call.reader(connection).find(call.arguments["memory_id"])
        as_shown = seen.needs_review(before) and seen.last_shown(connection, call.caller, before.id)
    wanted = {name: call.arguments[name] for name in editing.WORDING if name in call.arguments}
    wanted |= call.hive.vector_columns(wanted.get("title", before.title), wanted.get("text", before.text))
    as_read = call.arguments.get("version_hash") or as_shown or seen.wording_hash(before)
    keep_votes = call.arguments["keep_votes"]
    with _changing(call) as (store, lesson):
        waits = not call.caller.is_admin and settings.requires_review(store.connection, store.team)
        edited = editing.edit(store, call.caller, lesson, wanted, waits=waits, keep_votes=keep_votes, as_read=as_read)
        return _shown(call, store, edited.number)


def _set_archived(call: Call, *, archived: bool) -> Reply:
    with _changing(call, seen.wording_only(call.arguments.get("version_hash"))) as (store, lesson):
        removal.set_archived(store, call.caller, lesson, archived=archived)
        return _shown(call, store, lesson.number)


def _give_feedback(call: Call) -> Reply:
    with _changing(call, seen.wording_only(call.arguments.get("version_hash"))) as (store, lesson):
        feedback.give_feedback(store, call.caller, lesson, call.arguments["verdict"], call.arguments.get("reason", ""))
        return _shown(call, store, lesson.number)


def _attach_failure(call: Call) -> Reply:
    with _changing(call) as (store, lesson):
        failures.attach(store, lesson, [call.arguments["failure"]])
        changes.record(store.connection, call.caller, "failure.attached", lesson.id)
        return _shown(call, store, lesson.number)


def _detach_failures(call: Call) -> Reply:
    with _changing(call) as (store, lesson):
        failures.detach(store, call.caller, lesson)
        return _shown(call, store, lesson.number)


def _record_outcome(call: Call) -> Reply:
    _save_usage(call.hive)  # Or another process's report would have this outcome, and not yet its failure.
    with _changing(call) as (store, lesson):
        outcomes.record(store, call.caller, lesson, call.arguments)
        return Reply(call.reader(store.connection).in_brief(store.get(lesson.number)))


def _record_sighting(call: Call) -> Reply:
    if call.caller.team == PUBLIC:
        raise not_allowed("What agents learn is kept only for a team. Nothing was stored.")
    with call.hive.database.write() as transaction:
        learned = problems.record(Store(transaction, call.caller.team), call.caller, call.arguments)
        return Reply({"learned": call.reader(transaction.connection).in_full(learned)} if learned else {})


def _read_briefing(call: Call) -> Reply:
    with call.hive.database.read() as connection:
        found = briefing(connection, call.caller, call.arguments["project"])
    return Reply({"team_recommendations": [whole(lesson, call.hive.retrievals) for lesson in found]})


def _list_drafts(call: Call) -> Reply:
    with call.hive.database.snapshot() as connection:
        return Reply(drafts.list_drafts(connection, call.caller, **call.arguments))


def _review_draft(call: Call) -> Reply:
    with call.hive.database.write() as transaction:
        return Reply(drafts.decide(Store(transaction, call.caller.team), call.caller, call.arguments))


def _read_report(call: Call) -> Reply:
    _save_usage(call.hive)
    with call.hive.database.snapshot() as connection:
        return Reply(report(call.reader(connection), call.hive.database.secret, **call.arguments))


def _review_memory(call: Call) -> Reply:
    with _changing(call) as (store, lesson):
        decision, as_read = call.arguments["decision"], call.arguments.get("version_hash")
        return _shown(call, store, review.decide(store, call.caller, lesson, decision, as_read))


def _list_reviews(call: Call) -> Reply:
    with call.hive.database.snapshot() as connection:
        page, total = review.queue(call.reader(connection), **call.arguments)
    nearest = [call.hive.nearest(lesson, review.NEIGHBOURS + 1) for lesson in page]
    with call.hive.database.snapshot() as connection:
        reader = call.reader(connection)
        reviews = [review.beside_neighbours(reader, *each) for each in zip(page, nearest, strict=True)]
    _note_shown(call, [each["memory"] for each in reviews])
    return Reply({"reviews": reviews, "total": total})


def _read_overview(call: Call) -> Reply:
    _save_usage(call.hive)
    with call.hive.database.snapshot() as connection:
        return Reply(overview(call.reader(connection), call.arguments["days"]))


def _list_unanswered(call: Call) -> Reply:
    _save_usage(call.hive)
    page = (read := _reading(unanswered.list_unanswered))(call)
    # While the model loads, or the hive cannot be written, the log is shown as it is.
    with suppress(RequestError, StorageError), waiting_at_most(_NOTE_WAIT_SECONDS):
        while forget_answered(call.hive, call.caller, page.value["searches"]):
            page = read(call)
    return page


def _list_keys(call: Call) -> Reply:
    _save_usage(call.hive)
    with call.hive.database.read() as connection:
        return Reply(people.listing(connection, call.caller.team))


def _changing_keys(change: Callable[..., Any]) -> Callable[[Call], Reply]:
    """The secret of a key that the console makes follows from its form, so sending that twice shows one key twice."""

    def answer(call: Call) -> Reply:
        derived = {"secret": new_secret(call.caller.team, call.idempotency_key)} if call.idempotency_key else {}
        return _writing(partial(change, **derived))(call)

    return answer


def _read_subscription(call: Call) -> Reply:
    return Reply({"plan": "free" if call.caller.team == PUBLIC else "team"})


def _reading(read: Callable[..., Any]) -> Callable[[Call], Reply]:
    """The answer that `read(connection, team, **arguments)` gives."""

    def answer(call: Call) -> Reply:
        with call.hive.database.snapshot() as connection:
            return Reply(read(connection, call.caller.team, **call.arguments))

    return answer


def _writing(change: Callable[..., Any]) -> Callable[[Call], Reply]:
    """The answer that `change(connection, caller, **arguments)` gives, in a transaction."""

    def answer(call: Call) -> Reply:
        with call.hive.database.write() as transaction:
            return Reply(change(transaction.connection, call.caller, **call.arguments))

    return answer


def _transferring(act: Callable[..., Any]) -> Callable[[Call], Reply]:
    return lambda call: Reply(act(call.hive, call.caller, **call.arguments))


@contextmanager
def _changing(call: Call, as_read: str | None = None) -> Iterator[tuple[Store, Lesson]]:
    """A transaction, and the lesson of the caller's own team that the call names."""
    with call.hive.database.write() as transaction:
        store = Store(transaction, call.caller.team)
        lesson = editing.team_lesson(store, call.caller, call.arguments["memory_id"])
        seen.refuse_if_changed(store.connection, lesson, as_read)
        with seen.own_change(store.connection, call.caller, lesson):
            yield store, lesson


def _note_shown(call: Call, items: list[dict[str, Any]]) -> None:
    """A hive that cannot be written now still answers, and a decision then goes by what was shown earlier."""
    with call.hive.database.read() as connection:
        news = [it for it in items if it["version_hash"] != seen.last_shown(connection, call.caller, it["id"])]
    if news:
        with suppress(StorageError), waiting_at_most(_NOTE_WAIT_SECONDS), call.hive.database.write() as transaction:
            for each in news:
                seen.note_shown(transaction.connection, call.caller, each["id"], each["version_hash"])


def _shown(call: Call, store: Store, number: int) -> Reply:
    return Reply(call.reader(store.connection).in_full(store.get(number)))


def _save_usage(hive: Hive) -> None:
    """So that a report includes the last few seconds. If the hive cannot be written now, it goes without them."""
    with suppress(StorageError), waiting_at_most(_REPORT_WAIT_SECONDS):
        hive.retrievals.save(hive.database)
        hive.usage.save(hive.database)


HANDLERS = {
    "read_health": Handler(lambda call: read_health(call.hive), None),
    "query": Handler(_query, "reader"),
    "read_memory": Handler(_read_memory, "reader"),
    "list_memories": Handler(_list_memories, "reader"),
    "read_overview": Handler(_read_overview, "reader"),
    "read_report": Handler(_read_report, "reader"),
    "read_briefing": Handler(_read_briefing, "reader"),
    "read_subscription": Handler(_read_subscription, "reader"),
    "read_identity": Handler(lambda call: Reply(asdict(call.caller)), "reader"),
    "read_team": Handler(_reading(settings.read_settings), "reader"),
    "write_memory": Handler(_write_memory, "writer", writes=True),
    "edit_memory": Handler(_edit_memory, "writer", writes=True),
    "archive_memory": Handler(lambda call: _set_archived(call, archived=True), "writer", writes=True),
    "restore_memory": Handler(lambda call: _set_archived(call, archived=False), "writer", writes=True),
    "give_feedback": Handler(_give_feedback, "writer", writes=True),
    "attach_failure": Handler(_attach_failure, "writer", writes=True),
    "detach_failures": Handler(_detach_failures, "writer", writes=True),
    "record_outcome": Handler(_record_outcome, "writer", writes=True),
    "record_sighting": Handler(_record_sighting, "writer", writes=True),
    "list_drafts": Handler(_list_drafts, "writer"),
    "review_draft": Handler(_review_draft, "writer", writes=True),
    "list_reviews": Handler(_list_reviews, "admin"),
    "review_memory": Handler(_review_memory, "admin", writes=True),
    "update_team": Handler(_writing(settings.update_settings), "admin", writes=True),
    "list_unanswered": Handler(_list_unanswered, "admin"),
    "dismiss_unanswered": Handler(_writing(unanswered.dismiss), "admin", writes=True),
    "list_changes": Handler(_reading(changes.list_changes), "admin"),
    "list_imported_files": Handler(_transferring(served.list_imported_files), "admin"),
    "upload_import_part": Handler(_transferring(served.upload_import_part), "admin", writes=True),
    "finish_import": Handler(_transferring(served.finish_import), "admin", writes=True),
    "export_page": Handler(_transferring(served.export_page), "admin"),
    "list_keys": Handler(_list_keys, "admin"),
    **{name: Handler(_changing_keys(change), "admin", writes=True) for name, change in CHANGES.items()},
}


def carry_out(operation: str, call: Call) -> Reply:
    """The one way into the handlers, for the API and the console alike."""
    handler = HANDLERS[operation]
    if handler.role:
        access.require(call.caller, handler.role)
    if call.caller.key_id:
        call.hive.usage.note_key(call.caller.key_id)
        call.hive.start_upkeep()
    return handler.answer(call)
