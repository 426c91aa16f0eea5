"""From format 1: roles and authors, votes in place of guessed disputes, review, and the record of changes.

New tables and indexes are made from `tables`. A later format that changes one must copy its definition here first.
"""

import json
from collections import Counter, defaultdict
from typing import Any

from sqlalchemy import Connection, bindparam, select, text

from bhived_server.storage import tables
from bhived_server.storage.tables import PUBLIC, SEARCHABLE, keys, lessons, votes
from bhived_server.storage.wording import wording_digest

_PAGE = 2000

_NEW_TABLES = (
    tables.sessions,
    tables.teams,
    votes,
    tables.changes,
    tables.search_days,
    tables.unanswered,
)
_NEW_INDEXES = ("hive_lessons_by_change", "hive_lessons_by_wording", "hive_lessons_by_original")

_RESHAPE = (
    # Format 3 replaces this table, and there is nothing in it yet.
    "CREATE TABLE hive_origins (lesson BIGINT, folder TEXT, path TEXT, digest TEXT, retired BOOLEAN)",
    "ALTER TABLE hive_state ADD restored_at TEXT",
    """ALTER TABLE hive_state ADD fence BIGINT
        CONSTRAINT "this hive has a newer format now: upgrade bhived" CHECK (fence = last_change)""",
    "DROP TABLE hive_fingerprints",
    "DROP INDEX hive_lessons_by_tag",
    "DROP INDEX hive_lessons_by_age",
    "DROP INDEX hive_lessons_by_change",
    "ALTER TABLE hive_receipts RENAME COLUMN author TO key_id",
    "ALTER TABLE hive_keys ADD author TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE hive_keys ADD role TEXT NOT NULL DEFAULT 'writer'",
    "ALTER TABLE hive_keys ADD reads JSON NOT NULL DEFAULT '[]'",
    "ALTER TABLE hive_keys ADD last_used_at TEXT",
    "ALTER TABLE hive_lessons RENAME COLUMN id_tag TO wording",
    "ALTER TABLE hive_lessons ADD corroboration_count INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE hive_lessons ADD edited_by TEXT",
    "ALTER TABLE hive_lessons ADD unapproved BOOLEAN NOT NULL DEFAULT FALSE",
    "ALTER TABLE hive_lessons ADD edits_id TEXT",
    "ALTER TABLE hive_versions ADD type TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE hive_versions ADD edited_by TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE hive_versions ADD unapproved BOOLEAN NOT NULL DEFAULT FALSE",
)
# In format 1 only its author could edit a lesson, and no version had a type of its own.
_FINISH = (
    "UPDATE hive_lessons SET edited_by = author WHERE version_count > 1",
    "UPDATE hive_versions SET (type, edited_by) = (SELECT type, author FROM hive_lessons WHERE number = lesson)",
    "DROP TABLE hive_disputes",
    "ALTER TABLE hive_lessons DROP COLUMN corroborated_by",
)
_DISPUTES = """
    SELECT lesson, challenger, objection.author, objection.created_at, objection.status,
        objection.wording = advice.wording AS is_exact
    FROM hive_disputes
    JOIN hive_lessons advice ON advice.number = lesson
    JOIN hive_lessons objection ON objection.number = challenger
    ORDER BY is_exact, challenger
"""
_CORROBORATIONS = """
    SELECT number, team, updated_at, CAST(corroborated_by AS TEXT) AS key_ids
    FROM hive_lessons WHERE CAST(corroborated_by AS TEXT) <> '[]'
"""
_UPDATE_LESSON = lessons.update().where(lessons.c.number == bindparam("lesson"))


def migrate(connection: Connection) -> None:
    for statement in _RESHAPE:
        connection.exec_driver_sql(statement)
    for table in _NEW_TABLES:
        table.create(connection)
    authors = _name_authors(connection)
    _sign_and_digest_lessons(connection, authors)
    _hide_replaced_lessons(connection)
    _turn_into_votes(connection, authors)
    for statement in _FINISH:
        connection.exec_driver_sql(statement)
    for index in lessons.indexes:
        if index.name in _NEW_INDEXES:
            index.create(connection)


def _name_authors(connection: Connection) -> dict[tuple[str, str], str]:
    """The author of each key, by team and id. In format 1 the id was the author, and the name only a note.

    A revoked key and its successor of the same name become one author. Working keys that share a name stay apart.
    The names of personal keys were never meant for strangers, so these keep their ids.
    """
    stored = connection.execute(select(*keys.c["id", "team", "name", "revoked_at"])).all()
    names = {key.id: " ".join(key.name.split()) for key in stored}
    working = Counter((key.team, names[key.id]) for key in stored if not key.revoked_at)
    authors = {}
    for key in stored:
        author = names[key.id]
        if not author or key.team == PUBLIC:
            author = key.id
        elif working[key.team, author] > 1 or author == "local":  # That is the author of embedded writes.
            author = f"{author} ({key.id})"
        authors[key.team, key.id] = author
        connection.execute(keys.update().filter_by(id=key.id).values(author=author))
    return authors


def _sign_and_digest_lessons(connection: Connection, authors: dict[tuple[str, str], str]) -> None:
    first = select(*lessons.c["number", "team", "author", "title", "text"]).order_by(lessons.c.number).limit(_PAGE)
    last = 0
    while page := connection.execute(first.where(lessons.c.number > last)).all():
        rows = [
            {
                "lesson": lesson.number,
                "author": authors.get((lesson.team, lesson.author), lesson.author),
                "wording": wording_digest(lesson.title, lesson.text),
            }
            for lesson in page
        ]
        connection.execute(_UPDATE_LESSON, rows)
        last = page[-1].number


def _turn_into_votes(connection: Connection, authors: dict[tuple[str, str], str]) -> None:
    """One vote per author. A dispute that rested on shared words is kept as a vote that does not count."""
    cast: dict[int, dict[str, dict[str, Any]]] = defaultdict(dict)
    counting = set()  # The mistakes whose votes count.
    for dispute in connection.execute(text(_DISPUTES)).all():
        vote = {"verdict": "wrong", "mistake": dispute.challenger, "set_aside": not dispute.is_exact}
        cast[dispute.lesson][dispute.author] = vote | {"created_at": dispute.created_at}
        if dispute.status in SEARCHABLE:
            counting.add(dispute.challenger)
    for lesson in connection.execute(text(_CORROBORATIONS)).all():
        for key_id in json.loads(lesson.key_ids):
            vote = {"verdict": "worked", "mistake": None, "set_aside": False, "created_at": lesson.updated_at}
            cast[lesson.number][authors.get((lesson.team, key_id), key_id)] = vote

    for number, by_author in cast.items():
        connection.execute(votes.insert(), [{"lesson": number, "author": who, **by_author[who]} for who in by_author])
        worked = sum(vote["verdict"] == "worked" for vote in by_author.values())
        wrong = sum(not vote["set_aside"] and vote["mistake"] in counting for vote in by_author.values())
        update = lessons.update().filter_by(number=number)
        connection.execute(update.values(corroboration_count=worked, contradiction_count=wrong))
        status = "disputed" if wrong > worked else "active"
        connection.execute(update.where(lessons.c.status.in_(SEARCHABLE)).values(status=status))


def _hide_replaced_lessons(connection: Connection) -> None:
    """Format 1 let a replaced lesson return to search while its replacement was disputed."""
    links = select(*lessons.c["team", "id", "supersedes_id", "archived_at"]).where(lessons.c.supersedes_id.is_not(None))
    successors = {(lesson.team, lesson.id): lesson for lesson in connection.execute(links)}
    replaced = set()
    for lesson in successors.values():
        link = None if lesson.archived_at else lesson
        while link and (earlier := (link.team, link.supersedes_id)) not in replaced:
            replaced.add(earlier)
            link = successors.get(earlier)
    for team, lesson_id in replaced:
        returned = lessons.update().filter_by(team=team, id=lesson_id).where(lessons.c.status.in_(SEARCHABLE))
        connection.execute(returned.values(status="superseded"))
