"""What a write does: replay, edit, refuse as a duplicate, corroborate, or store.

Only the very same title and text make two lessons one. Anything else is stored, and search folds near copies.
"""

import hashlib
import json
from typing import Any

from sqlalchemy import bindparam, select

from bhived_server.errors import RequestError, coded
from bhived_server.keys import Caller, changes
from bhived_server.keys.callers import not_allowed
from bhived_server.lessons import editing, failures, feedback, query_ids
from bhived_server.lessons.reading import may_edit
from bhived_server.lessons.settings import requires_review
from bhived_server.lessons.store import WAITING, Lesson, Store, blank_lesson, place_of, project_ids, words_of
from bhived_server.storage.database import Database
from bhived_server.storage.tables import PUBLIC, now, receipts
from bhived_server.storage.wording import comparable
from bhived_spec import LIMITS

_WITHDRAWN = {
    "archived": "This lesson was archived, and it stays archived.",
    "superseded": "This lesson was replaced by a newer one, and it stays replaced.",
}
"""The statuses of lessons that were taken out of search, with what a writer of their words is told."""

_EXPIRE_RECEIPTS = receipts.delete().where(receipts.c.created_at < bindparam("oldest"))
_RECEIPT = select(receipts).filter_by(key_id=bindparam("key_id"), idempotency_key=bindparam("idempotency_key"))

# The protocol requires these, but they describe a graph of entities, which this hive does not have.
_NO_GRAPH = {
    **dict.fromkeys(("entities_created", "entities_merged", "relations_created", "causal_relations"), 0),
    "next_edge_created": False,
    "fingerprint_computed": False,
    "provenance_steps": 0,
}


def write(
    database: Database,
    caller: Caller,
    request: dict[str, Any],
    vector_columns: dict[str, Any],
    idempotency_key: str | None,
) -> tuple[dict[str, Any], bool]:
    """Returns the response, and whether it is a replay.

    The lesson and its receipt commit together, so a second attempt waits for the first and then replays it.
    """
    receipt_key = {"key_id": caller.holder, "idempotency_key": idempotency_key}
    digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
    is_linked = request["action"] == "new" and query_ids.is_valid(
        database.secret, caller.team, request.get("query_id", "")
    )
    with database.write() as transaction:
        connection = transaction.connection
        connection.execute(_EXPIRE_RECEIPTS, {"oldest": now(hours_ago=LIMITS["idempotency_key_hours"])})
        if idempotency_key and (receipt := connection.execute(_RECEIPT, receipt_key).first()):
            if receipt.request_digest != digest:
                raise coded(422, "idempotency_key_reused", "This idempotency key came with another lesson.")
            return receipt.response, True
        query_id = request["query_id"] if is_linked else None
        response = _Write(Store(transaction, caller.team), caller, request, vector_columns, query_id).apply()
        if idempotency_key:
            result = {"request_digest": digest, "memory_id": response["memory_id"], "response": response}
            connection.execute(receipts.insert(), {**receipt_key, **result, "created_at": now()})
    return response, False


class _Write:
    def __init__(
        self, store: Store, caller: Caller, request: dict[str, Any], vectors: dict[str, Any], query_id: str | None
    ) -> None:
        self.store = store
        self.caller = caller
        self.request = request
        self.query_id = query_id
        self.content = {name: request.get(name) for name in ("type", "title", "text", "model")} | vectors
        self.is_mistake = request["type"] == "mistake"
        # An admin's writes wait too: the key may be an agent's, and in an embedded hive every caller is an admin.
        self.waits = requires_review(store.connection, caller.team)

    def apply(self) -> dict[str, Any]:
        if self.request.get("only_here") and (self.caller.team == PUBLIC or "project" not in self.request):
            raise not_allowed("A lesson that holds only here needs a project, and a team's key. Nothing was stored.")
        target = self._target()
        if target and self.request["action"] == "update":
            return self._edit(target)
        if target and (target.edits_id or not may_edit(self.caller, target)):
            target = None

        twins = self.store.twins(self.request["title"], self.request["text"])
        twins = [twin for twin in twins if self._is_within_reach(twin) and self._can_stand_in(twin)]
        copies = [twin for twin in twins if (twin.type == "mistake") == self.is_mistake]
        self._refuse_duplicate(copies, target)
        if copies and not target:
            return self._corroborate(_not_withdrawn(copies)[0])
        return self._insert(target, [twin for twin in _not_withdrawn(twins) if twin not in (*copies, target)])

    def _can_stand_in(self, twin: Lesson) -> bool:
        """Not if it holds only in another project, where this writer's agents would never find it."""
        return not twin.only_here or twin.project in project_ids(self.request.get("project"))

    def _is_within_reach(self, twin: Lesson) -> bool:
        """A teammate's waiting lesson counts only if it says the same, and this one would wait beside it."""
        is_copy = self.waits and (twin.type == "mistake") == self.is_mistake
        return bool(twin.status != "waiting" or twin.author == self.caller.author or is_copy)

    def _target(self) -> Lesson | None:
        """The lesson to replace or edit. Naming a withdrawn one makes a plain write, but cannot bring its text back."""
        target = editing.find_in_team(self.store, self.caller, self.request.get("supersedes_id"))
        if target is None or target.status not in _WITHDRAWN:
            return target
        is_retitled = self.request["action"] == "update" and comparable(target.text) == comparable(self.request["text"])
        if is_retitled and not (self.is_mistake and target.type != "mistake"):
            raise _duplicate(target)
        return None

    def _edit(self, target: Lesson) -> dict[str, Any]:
        # The protocol keeps a mistake a mistake here, so that mending its text cannot turn it into advice.
        content = self.content | {"type": "mistake"} if target.type == "mistake" else self.content
        # A write has every field. Those that repeat the lesson must not undo an earlier edit that still waits.
        wanted = {name: value for name, value in content.items() if value != getattr(target, name)}
        edited = editing.edit(self.store, self.caller, target, wanted, waits=self.waits)
        return self._response("updated", edited, memory_id=target.id, supersedes_id_linked=target.id)

    def _refuse_duplicate(self, copies: list[Lesson], target: Lesson | None) -> None:
        """A lesson that the writer already has, or one that was withdrawn and must not come back this way."""
        if standing := _not_withdrawn(copies):
            refused = [copy for copy in standing if copy.author == self.caller.author or copy == target]
        else:  # With a target, the writer is going back to replaced advice on purpose.
            refused = [copy for copy in copies if copy.status == "archived" or not target]
        if refused:
            raise _duplicate(refused[0])

    def _corroborate(self, lesson: Lesson) -> dict[str, Any]:
        self.store.vote(lesson.number, self.caller.author, "worked")
        failures.attach(self.store, lesson, self.request.get("failures", []))
        changes.record(self.store.connection, self.caller, "lesson.corroborated", lesson.id)
        after = self.store.get(lesson.number)
        gained = after.corroboration_count - lesson.corroboration_count
        return self._response("corroborated", after, corroborations_created=gained)

    def _insert(self, replaced: Lesson | None, opposites: list[Lesson]) -> dict[str, Any]:
        """`opposites` have the same words, but as advice where this is a mistake, or the other way round."""
        links = {"responding_to_query": self.query_id, "supersedes_id": replaced.id if replaced else None}
        row = blank_lesson() | self.content | links | {"author": self.caller.author} | (WAITING if self.waits else {})
        if self.caller.team != PUBLIC:
            row |= place_of(self.request.get("project")) | {"only_here": self.request.get("only_here", False)}
            row["failures"] = failures.joined(replaced.failures if replaced else [], self.request.get("failures", []))
        (number,) = self.store.insert([row]).values()
        changes.record(self.store.connection, self.caller, "lesson.written", row["id"])
        if replaced:
            self.store.settle(replaced.number)
            is_same_side = (replaced.type == "mistake") == self.is_mistake
            if is_same_side and words_of(replaced.text) == words_of(self.request["text"]):
                feedback.pass_objections_on(self.store, replaced, number)

        for opposite in opposites:  # The mistake's author votes against the advice.
            if self.is_mistake:
                self.store.vote(opposite.number, self.caller.author, "wrong", mistake=number)
            else:
                self.store.vote(number, opposite.author, "wrong", mistake=opposite.number)
        return self._response(
            "superseded" if replaced else "contradicted" if opposites else "created",
            self.store.get(number),
            supersedes_id_linked=row["supersedes_id"],
            contradictions_created=len(opposites),
        )

    def _response(self, action: str, lesson: Lesson, **effects: object) -> dict[str, Any]:
        return {
            "memory_id": lesson.id,
            "action_performed": action,
            "type": lesson.type,
            "status": lesson.status,
            "query_id_linked": self.query_id,
            "supersedes_id_linked": None,
            "corroborations_created": 0,
            "contradictions_created": 0,
            **_NO_GRAPH,
            **effects,
        }


def _not_withdrawn(lessons: list[Lesson]) -> list[Lesson]:
    return [lesson for lesson in lessons if lesson.status not in _WITHDRAWN]


def _duplicate(of: Lesson) -> RequestError:
    message = _WITHDRAWN.get(of.status, "You have already written this lesson.")
    details = {"duplicate_of": of.id, "duplicate_status": of.status, "jaccard_similarity": 1.0}
    return coded(409, "duplicate_memory", message, **details)
