"""The index on disk saves time, and nothing that happens to it changes an answer."""

import random
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from bhived_server.hive import Hive
from bhived_server.lessons.removal import purge
from bhived_server.search import index_file, segment, team_index
from bhived_server.transfer import import_lessons
from hive_support import Agent


@pytest.fixture(autouse=True)
def _saved_early(monkeypatch, tmp_path):
    monkeypatch.setattr(team_index, "WORTH_SAVING", 3)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def add(url, *words):
    """Returns the folder of the index."""
    with Hive(url) as hive:
        import_lessons(hive, [{"id": word, "type": "note", "title": word, "text": f"On {word}."} for word in words])
        return hive.database.derived_folder


def known(url, *words):
    """Those of the words that a new process finds."""
    with Hive(url) as hive:
        return [word for word in words if hive.ranked(["local"], word, 5)]


def test_a_new_process_indexes_only_what_changed_since(db_url, embedder, monkeypatch):
    folder = add(db_url, "otter", "heron", "badger")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())] == [0o700, 0o600]
    with Agent.embedded(db_url) as agent:
        agent.archive("heron")
        agent.add("On walrus.", title="walrus")
    indexed, split = [], segment.passages
    monkeypatch.setattr(segment, "passages", lambda title, text: indexed.append(title) or split(title, text))
    assert known(db_url, "otter", "heron", "walrus") == ["otter", "walrus"]
    assert indexed == ["walrus"]


def test_a_damaged_file_is_replaced(sqlite_url):
    [path] = add(sqlite_url, "otter", "heron", "badger").iterdir()
    whole, rng = path.read_bytes(), random.Random(0)
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in rng.sample(range(len(whole)), 25)]
    for damaged in [*flipped, whole[:-9], b"", b"PK\3\4"]:
        path.write_bytes(damaged)
        assert known(sqlite_url, "otter", "badger", "walrus") == ["otter", "badger"]
    assert len(path.read_bytes()) == len(whole)


def test_a_file_of_another_version_is_not_used(sqlite_url, monkeypatch):
    add(sqlite_url, "otter", "heron", "badger")
    monkeypatch.setattr(index_file, "LAYOUT", 0)
    monkeypatch.setattr(index_file, "Segment", pytest.fail)
    assert known(sqlite_url, "otter") == ["otter"]


def test_a_folder_that_cannot_be_written_is_done_without(sqlite_url):
    folder = add(sqlite_url, "otter")
    folder.touch()
    add(sqlite_url, "heron", "badger", "walrus")
    assert known(sqlite_url, "otter", "walrus") == ["otter", "walrus"]


@pytest.mark.parametrize("written_since", [[], ["lynx", "stoat", "vole"], ["lynx", "stoat", "vole", "wren"]])
def test_an_index_of_another_history_is_not_believed(tmp_path, written_since):
    """An old copy of the database is put back by hand, and may have been written to as often as the new one."""
    first, second = (f"sqlite:///{tmp_path}/{name}/hive.db" for name in ("first", "second"))
    (tmp_path / "first").mkdir()
    add(first, "otter")
    shutil.copytree(tmp_path / "first", tmp_path / "second")
    newer, older = add(first, "heron", "badger", "walrus"), add(second, *written_since)
    shutil.copytree(newer, older, dirs_exist_ok=True)
    assert known(second, "otter", "heron", *written_since) == ["otter", *written_since]


def test_a_purged_lesson_does_not_come_back_to_disk_from_memory(db_url):
    folder = add(db_url, "otter", "heron", "badger")
    otter = segment.term_ids(["otter"])[0].to_bytes(4, "little")
    assert otter in next(folder.iterdir()).read_bytes()
    with Hive(db_url) as running, Hive(db_url) as other:
        assert running.ranked(["local"], "heron", 5)
        purge(other.database, "otter")
        assert not folder.exists()
        import_lessons(running, [{"type": "note", "title": word, "text": word} for word in ("lynx", "vole", "wren")])
        assert not running.ranked(["local"], "otter", 5)
    assert not any(otter in path.read_bytes() for path in folder.glob("*"))


def test_hives_that_write_save_and_lose_the_file_at_once_miss_nothing(sqlite_url):
    folder = add(sqlite_url, "otter")
    with Hive(sqlite_url) as first, Hive(sqlite_url) as second:

        def write_and_find(number):
            writer, reader = (first, second) if number % 2 else (second, first)
            import_lessons(writer, [{"type": "note", "title": f"word{number}", "text": "Remember it."}])
            if number % 7 == 0:
                shutil.rmtree(folder, ignore_errors=True)
            return len(reader.ranked(["local"], f"word{number}", 5))

        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(write_and_find, range(60))) == [1] * 60
