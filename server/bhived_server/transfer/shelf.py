"""Keeps the outcomes and votes of a repository's lessons while another branch lacks them, or has other words."""

from typing import Any

from sqlalchemy import or_, select

from bhived_server.lessons.store import Lesson, Store
from bhived_server.storage.tables import lessons, now, origins
from bhived_server.transfer.records import Content, stable_id

_COUNTS = lessons.c["worked_count", "failed_count", "corroboration_count", "contradiction_count"]
_WITH_A_RECORD = select(lessons.c.id).where(or_(*(count > 0 for count in _COUNTS)))


def exchange_with_shelf(
    store: Store, stored: dict[str, Lesson], wanted: dict[str, dict[str, Any]]
) -> dict[str, Lesson]:
    """Shelves the lessons with a record that are not wanted as they are, and fetches those that are wanted again.

    A shelved lesson is archived, under an id that follows from its own and its advice. Returns all others by their ids.
    """
    in_use = {key: lesson for key, lesson in stored.items() if lesson.said}
    places = {key: _place_on_shelf(key, Content.of(said)) for key, said in wanted.items()}
    for key in in_use.keys() & set(store.connection.scalars(_WITH_A_RECORD)):
        if (place := _place_on_shelf(key, Content.of(in_use[key].said))) != places.get(key):
            number = in_use.pop(key).number
            store.connection.execute(origins.delete().filter_by(lesson=number))
            store.update(number, id=place, archived_at=now())
            store.settle(number)
    for key, place in places.items():
        if shelved := stored.get(place):
            if stand_in := in_use.get(key):
                store.delete(store.get(stand_in.number))
            store.update(shelved.number, id=key, archived_at=None)
            store.settle(shelved.number)
            in_use[key] = shelved
    return in_use


def _place_on_shelf(lesson_id: str, content: Content) -> str:
    return stable_id("shelved", lesson_id, repr(content.advice))
