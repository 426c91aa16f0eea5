"""What a write does: replay, edit, refuse as a duplicate, corroborate, or store and perhaps dispute."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, select

from bhived_server.errors import coded
from bhived_server.keys import Caller
from bhived_server.lessons import query_ids
from bhived_server.lessons.comparison import RELATED, Wording, shared_topic
from bhived_server.lessons.store import Lesson, Store, blank_lesson
from bhived_server.storage.database import Database
from bhived_server.storage.tables import SEARCHABLE, lessons, now, receipts
from bhived_spec import LIMITS

ANSWERS = 0.25
"""A linked mistake is about a lesson if they share this much of their topic."""

_EXPIRE_RECEIPTS = receipts.delete().where(receipts.c.created_at < bindparam("oldest"))
_RECEIPT = select(receipts).filter_by(author=bindparam("author"), idempotency_key=bindparam("idempotency_key"))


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
    draft = _Draft(caller, request, vector_columns, database.secret)
    receipt_key = {"author": caller.author, "idempotency_key": idempotency_key}
    digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
    with database.write() as transaction:
        connection = transaction.connection
        connection.execute(_EXPIRE_RECEIPTS, {"oldest": now(hours_ago=LIMITS["idempotency_key_hours"])})
        if idempotency_key and (receipt := connection.execute(_RECEIPT, receipt_key).first()):
            if receipt.request_digest != digest:
                raise coded(422, "idempotency_key_reused", "This idempotency key came with another lesson.")
            return receipt.response, True
        response = draft.apply(Store(transaction, caller.team))
        if idempotency_key:
            result = {"request_digest": digest, "memory_id": response["memory_id"], "response": response}
            connection.execute(receipts.insert(), {**receipt_key, **result, "created_at": now()})
    return response, False


class _Draft:
    """A lesson on its way in. What needs no database is worked out before the write lock is taken."""

    def __init__(self, caller: Caller, request: dict[str, Any], vector_columns: dict[str, Any], secret: bytes):
        self.author = caller.author
        self.request = request
        self.columns = {"model": request.get("model"), **vector_columns}
        self.wording = Wording.of(request["text"])
        self.fingerprints = self.wording.fingerprints(caller.team)
        query_id = request.get("query_id", "") if request["action"] == "new" else ""
        self.found_tags = query_ids.redeem(secret, caller.team, query_id)
        self.query_id = None if self.found_tags is None else query_id

    def apply(self, store: Store) -> dict[str, Any]:
        target = store.find(self.request.get("supersedes_id"))
        if target and (target.author != self.author or target.status not in SEARCHABLE):
            target = None
        lookalikes = [(lesson, Wording.of(lesson.text)) for lesson in store.lookalikes(self.fingerprints)]
        others = [pair for pair in lookalikes if target is None or pair[0].number != target.number]
        if target and self.request["action"] == "update":
            store.edit(target, self.request["title"], self.request["text"], **self.columns)
            disputes = self._dispute_opposites(store, target.number, target.type == "mistake", others)
            return self._response(target.id, "updated", replaced=target, disputes=len(disputes))

        is_mistake = self.request["type"] == "mistake"
        twins = [
            (lesson, self.wording.similarity(wording))
            for lesson, wording in lookalikes
            if (lesson.type == "mistake") == is_mistake and self.wording.agrees_with(wording)
        ]
        for twin, similarity in twins:
            if twin.author == self.author:
                message = "You have already written this lesson."
                raise coded(409, "duplicate_memory", message, duplicate_of=twin.id, jaccard_similarity=similarity)
        if twins and not target:
            return self._corroborate(store, twins[0][0])

        lesson_id, number = self._insert(store, target)
        opposites = self._dispute_opposites(store, number, is_mistake, others)
        answered = self._dispute_answered(store, number) if is_mistake and not opposites else []
        action = "superseded" if target else "contradicted" if opposites else "created"
        return self._response(lesson_id, action, replaced=target, disputes=len(opposites + answered))

    def _insert(self, store: Store, replaced: Lesson | None) -> tuple[str, int]:
        row = blank_lesson() | self.columns | {name: self.request[name] for name in ("type", "title", "text")}
        row |= {"author": self.author, "responding_to_query": self.query_id}
        row["supersedes_id"] = replaced.id if replaced else None
        number = store.insert([row], [self.fingerprints])[row["id"]]
        if replaced:
            store.settle(replaced.number)
        return row["id"], number

    def _corroborate(self, store: Store, lesson: Lesson) -> dict[str, Any]:
        is_new = self.author not in lesson.corroborated_by
        if is_new:
            store.update(lesson.number, corroborated_by=[*lesson.corroborated_by, self.author])
            store.settle(lesson.number)
        return self._response(lesson.id, "corroborated") | {"corroborations_created": int(is_new)}

    def _dispute_opposites(
        self, store: Store, number: int, is_mistake: bool, lookalikes: Sequence[tuple[Lesson, Wording]]
    ) -> list[Lesson]:
        """A mistake challenges the advice that it nearly equals. Among equals, the newer challenges."""
        opposites = []
        for lesson, wording in lookalikes:
            same_kind = (lesson.type == "mistake") == is_mistake
            confidence = self.wording.relatedness(wording)
            if self.wording.denies(wording) if same_kind else confidence >= RELATED:
                if same_kind or is_mistake:
                    store.dispute(lesson.number, challenger=number, confidence=confidence)
                else:
                    store.dispute(number, challenger=lesson.number, confidence=confidence)
                opposites.append(lesson)
        return opposites

    def _dispute_answered(self, store: Store, number: int) -> list[Lesson]:
        """A linked mistake challenges the one lesson, of those its search found, that it is about."""
        if not self.found_tags:
            return []
        found = store.where(
            lessons.c.id_tag.in_(self.found_tags),
            lessons.c.type != "mistake",
            lessons.c.status.in_(SEARCHABLE),
        )
        mistake = f"{self.request['title']}\n{self.request['text']}"
        shares = [(shared_topic(mistake, f"{lesson.title}\n{lesson.text}"), lesson) for lesson in found]
        share, closest = max(shares, key=lambda pair: pair[0], default=(0.0, None))
        if closest is None or share < ANSWERS:
            return []
        store.dispute(closest.number, challenger=number, confidence=share)
        return [closest]

    def _response(
        self, lesson_id: str, action: str, *, replaced: Lesson | None = None, disputes: int = 0
    ) -> dict[str, Any]:
        return {
            "memory_id": lesson_id,
            "action_performed": action,
            "query_id_linked": self.query_id,
            "supersedes_id_linked": replaced.id if replaced else None,
            "entities_created": len(set(self.wording.words)),
            "entities_merged": 0,
            "relations_created": 0,
            "causal_relations": 0,
            "corroborations_created": 0,
            "contradictions_created": disputes,
            "next_edge_created": False,
            "fingerprint_computed": True,
            "provenance_steps": 0,
        }
