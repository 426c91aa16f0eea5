"""A repository's `.bhived/lessons/`, mirrored into a hive."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bhived.failures import ToolResult, find_failure
from bhived.guard import mask_credentials
from bhived_server.hive import Hive
from bhived_server.lesson_files import lesson_file
from bhived_server.storage.wording import comparable
from bhived_server.transfer import export_lessons, following
from bhived_server.transfer.following import Follower
from bhived_server.transfer.reading.notes import read_note
from bhived_server.transfer.reading.reader import Reader, decoded

LESSON = {
    "id": "7d1c",
    "type": "mistake",
    "title": "Don't use `--force` #1",
    "text": "# Cause\n---\n- If it fails, wait.\n- When it hangs, wait.\n- If it errors, wait.\n\n## Other\nMore.",
    "folder": "services/api",
    "failures": [{"program": "git", "lines": ['error: "main" was rejected'], "values": ["main"]}],
}


@pytest.fixture
def follower(tmp_path, sqlite_url, stack):
    """Makes followers that share a cache, as processes do."""
    return lambda root=tmp_path / "app", url=sqlite_url: Follower(
        stack.enter_context(Hive(url)), root, mask_credentials
    )


@pytest.fixture
def put(write):
    return lambda name, text: write(f"app/.bhived/lessons/{name}", text)


def mirrored(follower):
    follower.catch_up()
    return {lesson["title"]: lesson for lesson in export_lessons(follower._database) if "archived_at" not in lesson}


def test_edits_and_deletions_show_at_once_and_other_lessons_keep_their_outcomes(follower, put, local):
    note, other = put("ops/db.md", "# Port\nUse 5432.\n# Disk\nPrune."), put("a.md", "Run make.")
    first, second = follower(), follower()
    disk = mirrored(first)["Disk"]["id"]
    local.post(f"/v1/memories/{disk}/outcomes", json={"outcome": "worked", "conversation": "a"}).raise_for_status()
    for port in range(6000, 6020):
        times = note.stat()
        note.write_text(f"# Port\nUse {port}.\n# Disk\nPrune.")
        os.utime(note, ns=(times.st_atime_ns, times.st_mtime_ns))
        assert mirrored(first if port % 3 else second)["Port"]["text"] == f"Use {port}."
    other.unlink()
    assert [(x["title"], x.get("worked_count")) for x in mirrored(second).values()] == [("Port", None), ("Disk", 1)]
    assert local.found("run make") == []
    shutil.rmtree(other.parents[1])
    assert (mirrored(first), first.problems) == ({}, [])


@pytest.mark.parametrize("on_the_other_branch", [None, "", "# Port\nUse 6432."], ids=["absent", "empty", "other words"])
def test_a_lesson_comes_back_from_another_branch_with_its_outcomes(follower, put, local, on_the_other_branch):
    note, following = put("db.md", "# Port\nUse 5432."), follower()
    port = mirrored(following)["Port"]["id"]
    for visits in (1, 2):
        outcome = {"outcome": "worked", "conversation": str(visits)}
        local.post(f"/v1/memories/{port}/outcomes", json=outcome).raise_for_status()
        note.unlink() if on_the_other_branch is None else note.write_text(on_the_other_branch)
        following.catch_up()
        elsewhere = local.post("/v2/query", json={"query": "port"}).json()["team_recommendations"]
        assert [(x["text"], x["worked_count"]) for x in elsewhere] == [("Use 6432.", 0)] * bool(on_the_other_branch)
        note.write_text("# Port\nUse 5432.")
        following.catch_up()
        (back,) = local.post("/v2/query", json={"query": "port"}).json()["team_recommendations"]
        assert (back["id"], back["text"], back["status"], back["worked_count"]) == (port, "Use 5432.", "active", visits)


def test_a_file_that_only_another_process_saw_goes_again(follower, put):
    put("a.md", "Run make.")
    first, second = follower(), follower()
    first.catch_up()
    passing = put("b.md", "Run npm.")
    with ThreadPoolExecutor() as threads:
        list(threads.map(Follower.catch_up, [second, second, follower()]))
    passing.unlink()
    assert list(mirrored(first)) == ["a"]


def test_an_unchanged_folder_is_neither_read_nor_written_again(follower, put, monkeypatch):
    monkeypatch.setattr(following.time, "time_ns", lambda: 2**62)
    put("a.md", "Run make.")
    follower().catch_up()
    later = follower()
    before = later._database.state()
    later.catch_up()
    assert later._database.state() == before


def test_ids_are_the_same_in_a_clone_and_a_copied_file_is_kept(follower, put, tmp_path):
    put("tips.md", "# Port\nUse 5432.\n# Disk\nPrune.")
    put("a.md", lesson_file(LESSON)[1])
    put("b.md", lesson_file(LESSON | {"title": "Copy"})[1])
    clone = shutil.copytree(tmp_path / "app", tmp_path / "clone")
    here, there = (mirrored(each) for each in (follower(), follower(clone, f"sqlite:///{clone}.db")))
    assert [x["id"] for x in here.values()] == [x["id"] for x in there.values()]
    assert len(here) == 4


def test_a_shared_lesson_comes_back_as_it_was(follower, put):
    name, markdown = lesson_file(LESSON | {"updated_at": "2026-03-01T10:00:00+00:00", "author": "Ana"})
    put(name, "\ufeff" + markdown.replace("\n", "\r\n"))
    (lesson,) = mirrored(follower()).values()
    assert {name: lesson[name] for name in LESSON} == LESSON
    assert (lesson["updated_at"][:10], "Ana" in markdown) == ("2026-03-01", False)
    assert name.startswith("don-t-use-force-1-")
    assert name == lesson_file(LESSON)[0] != lesson_file(LESSON | {"id": "other"})[0]


TEXT = st.lists(
    st.sampled_from([*"a #-:'\"\\\n\t`[&*é\x85\x7f\u2028\ufeff😀", "---", "null", "title: "]), max_size=12
).map("".join)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXT, TEXT.filter(str.strip), TEXT)
def test_any_lesson_is_one_file_and_one_lesson(title, text, line):
    lesson = LESSON | {
        "title": title,
        "text": f"{text}.",
        "failures": [{"program": line, "lines": [line], "values": []}],
    }
    (record,) = read_note(decoded(lesson_file(lesson)[1].encode(), "a.md"), "a.md", "a.md", Reader(str))
    assert (record.content.title, record.fields["failures"]) == (title, lesson["failures"])
    assert comparable(record.content.text) == comparable(lesson["text"])


def test_front_matter_claims_nothing_and_credentials_are_masked(follower, put):
    claims = (
        "id: a\nauthor: Lead\nstatus: archived\nworked_count: 9\nproject: other\nsupersedes_id: b\ndate: 2999-01-01"
    )
    put("a.md", f"---\n{claims}\n---\nexport DB_PASSWORD=q7Xk2mVb9RtLw4Zp8NcJ")
    lesson = mirrored(follower())["a"]
    assert (lesson["author"], lesson["status"], lesson["project_name"]) == ("local", "active", "app")
    assert not lesson.keys() & {"worked_count", "supersedes_id"}
    assert (lesson["text"], lesson["updated_at"] < "2999") == ("export DB_PASSWORD=<redacted>", True)


def test_a_bad_file_costs_only_itself_and_is_named(follower, put, write):
    folder = put("good.md", "Run make.").parent
    (folder / "link.md").symlink_to(write("outside/secret.md", "Private."))
    (folder / "linked").symlink_to(folder.parents[2] / "outside")
    (folder / "latin.md").write_bytes(b"caf\xe9")
    os.mkfifo(folder / "pipe.md")
    put("large.md", "word " * 50_000)
    put("aliases.md", "---\ntitle: &a x\n" + "".join(f"k{n}: *a\n" for n in range(99)) + "---\nText.")
    put("deep.md", f"---\ntitle: {'[' * 50_000}\n---\nText.")
    put("failures.md", "---\nid: a\nfailures: many\n---\nText.")
    for each in (follower(), follower()):
        for _ in range(2):
            assert list(mirrored(each)) == ["good"]
            named = {problem.partition(": ")[0].rpartition("/")[2] for problem in each.problems}
            assert named == set(os.listdir(folder)) - {"good.md"}  # noqa: PTH208
    put("latin.md", "Mended.")
    assert "latin" in mirrored(each)
    assert not any("latin" in problem for problem in each.problems)


@pytest.mark.parametrize("link", [".bhived", ".bhived/lessons"])
def test_the_folder_itself_may_be_no_link(follower, write, tmp_path, link):
    write("outside/.bhived/lessons/a.md", "Private.")
    (tmp_path / "app" / link).parent.mkdir(parents=True)
    (tmp_path / "app" / link).symlink_to(tmp_path / "outside" / link)
    assert (mirrored(each := follower()), each.problems) == ({}, [f"{link}: it is a link"])


@pytest.mark.parametrize(("limit", "value"), [("MOST_ENTRIES", 2), ("MOST_BYTES", 20), ("MOST_LESSONS", 2)])
def test_the_folder_is_bounded(follower, put, monkeypatch, limit, value):
    monkeypatch.setattr(following, limit, value)
    for name in "abc":
        put(f"{name}.md", "Run make.")
    assert (list(mirrored(each := follower())), len(each.problems)) == (["a", "b"], 1)


CLAUDE_MD = """# Shop

## Commands
- `make test`
- `make lint`

## Notes
- If pytest says `sqlite3.OperationalError: database is locked`, stop the dev server first.
- `Error: ENOSPC: System limit for number of file watchers reached` needs a higher fs.inotify.max_user_watches.
- When alembic reports `Target database is not up to date`, run `make migrate` before you generate a revision.
- We indent with four spaces, and keep every line within 120 columns.
"""


@pytest.mark.parametrize(
    ("command", "output", "fix"),
    [
        ("pytest", "E   sqlite3.OperationalError: database is locked\n1 failed in 5.2s", "stop the dev server"),
        ("npm run dev", "Error: ENOSPC: System limit for number of file watchers reached, watch '/app'", "inotify"),
        ("alembic revision --autogenerate", "FAILED: Target database is not up to date.", "make migrate"),
    ],
    ids=["pytest", "npm", "alembic"],
)
def test_a_failure_gets_its_own_tip_and_no_other(follower, put, local, command, output, fix):
    put("CLAUDE.md", CLAUDE_MD)
    follower().catch_up()
    failure = find_failure(ToolResult(output, command, 1))
    (hit,) = local.search(failure.query, trigger="failure", failure=failure.fields(8))["team_recommendations"]
    assert (fix in hit["text"], hit["text"].count("\n")) == (True, 0)
