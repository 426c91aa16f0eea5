"""`released/` has the rows that 0.2.0 and 0.3.0 stored for its notes.

After that import, a person archived the gotchas and corrected the port. In 0.3.0 they also archived the full disk.
"""

import json
import shutil
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import MetaData

from bhived_server.storage.backends import backend_for
from storage_support import load_released

RELEASED = Path(__file__).with_name("released")
IMPORTED_FROM = "/tmp/runbooks-of-0/notes"


@pytest.fixture
def notes(tmp_path):
    return tmp_path / "notes"


@pytest.fixture(params=[1, 2])
def old_hive(request, db_url, notes):
    """As if those notes had been imported from `notes`, which does not exist yet."""
    load_released(db_url, request.param)
    rows = (RELEASED / f"format_{request.param}.jsonl").read_text().replace(IMPORTED_FROM, str(notes))
    for note in (RELEASED / "notes").rglob("*.md"):  # Format 1 made its ids from paths.
        paths = (Path(folder, note.relative_to(RELEASED / "notes")) for folder in (IMPORTED_FROM, notes))
        rows = rows.replace(*(str(uuid.uuid5(uuid.NAMESPACE_OID, f"{path}\x001")) for path in paths))
    with closing(backend_for(db_url, create=False)) as backend, backend.writing() as connection:
        (tables := MetaData()).reflect(connection)
        for table, row in map(json.loads, rows.splitlines()):
            key = "number" if table == "hive_lessons" else "lesson"
            row |= {key: row[key] + 100} | ({"team": "ops"} if "team" in row else {})
            connection.execute(tables.tables[table].insert(), row)
    return db_url


@pytest.mark.parametrize("place", ["the same", "a repository since", "another"])
def test_an_unchanged_folder_adds_nothing_and_undoes_nothing(old_hive, notes, report, export, repository, place):
    before = export(old_hive, "--team", "ops")
    folder = shutil.copytree(RELEASED / "notes", notes.with_name("checkout") if place == "another" else notes)
    if place == "a repository since":
        repository(folder, "app")
    for _ in range(2):
        done = report(folder, "--team", "ops", "--prune", db=old_hive)
        assert (done["added"], done.get("archived"), done.get("conflicts")) == (0, None, None)
    after = export(old_hive, "--team", "ops")
    assert [(x["id"], x["status"], x["text"]) for x in after] == [(x["id"], x["status"], x["text"]) for x in before]


def test_what_changed_since_is_updated_pruned_or_named(old_hive, notes, report):
    shutil.copytree(RELEASED / "notes", notes)
    (notes / "deploy.md").write_text("# Releasing\nPush a tag.")
    (notes / "cache.md").unlink()
    (faq := notes / "ops/faq.md").write_text(faq.read_text().replace("5432", "7432"))
    done = report(notes, "--team", "ops", "--prune", "--dry-run", db=old_hive)
    changes = {(each["outcome"], each["file"]) for each in done["changes"]} - {("updated", "ops/faq.md")}
    assert changes == {("updated", "deploy.md"), ("archived", "cache.md"), ("in conflict", "ops/faq.md")}


@pytest.mark.parametrize("old_hive", [2], indirect=True)
def test_a_repository_that_is_there_for_the_migration_is_known_in_its_clones(old_hive, notes, report, repository):
    clone = shutil.copytree(repository(shutil.copytree(RELEASED / "notes", notes), "app"), notes.with_name("clone"))
    assert report(clone, "--team", "ops", db=old_hive)["added"] == 0
