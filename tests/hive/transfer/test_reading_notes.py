"""How a Markdown note becomes lessons."""

import pytest

from bhived_server.errors import HiveError
from bhived_server.transfer.reading.files import read_files


@pytest.mark.parametrize(
    ("note", "title", "text"),
    [
        ("\ufeff\r\n# Enum values\r\n\r\nAdd them by hand.\r\n", "Enum values", "Add them by hand."),
        ("Ports\n=====\nUse 8710.", "Ports", "Use 8710."),
        ("```sh\n# not a title\n```", "my note", "```sh\n# not a title\n```"),
        ("# `List<T>` and [links](x.md) <a id=top></a>\nText.", "List<T> and links", "Text."),
        ("---\ntitle: >-\n  Folded over\n  two lines\nlayout: page\n---\nText.", "Folded over two lines", "Text."),
        ("---\ntitle: Error: no such file\n---\nText.", "Error: no such file", "Text."),
        (
            "# Logs\n<details><summary>Full log</summary>A.</details>",
            "Logs",
            "<details><summary>Full log</summary>A.</details>",
        ),
        ("---\nfailures: [dns, tls]\n---\nText.", "my note", "failures: dns, tls\n\nText."),
        ("---\ntitle: 3.10\n---\nText.", "3.10", "Text."),
        (
            "---\ndescription: On NFS.\ntags: [flock, nfs]\n---\n# Locks\nText.",
            "Locks",
            "On NFS.\n\nText.\n\ntags: flock, nfs",
        ),
        ("---\ntitle: Locks\ndescription: Only this.\n---\n", "Locks", "Only this."),
        ("---\n**Never run this twice.**\n---\nText.", "Never run this twice.", "Text."),
        ("---\n\n**Warning:** not twice.\n\n---\nText.", "my note", "---\n\n**Warning:** not twice.\n\n---\nText."),
        ("---\nWarning: not twice\n---\nText.", "my note", "warning: not twice\n\nText."),
        (
            "# Stalled\n## Meaning\nA.\n## Who to call\nB.\n## Fix\nC.",
            "Stalled",
            "## Meaning\nA.\n## Who to call\nB.\n## Fix\nC.",
        ),
    ],
)
def test_a_note_on_one_subject_is_one_lesson(read, note, title, text):
    assert [(lesson["title"], lesson["text"]) for lesson in read(note)] == [(title, text)]


@pytest.mark.parametrize(
    "headings",
    [
        ("What you see", "Why it happens", "What to do"),
        ("🔍 Symptom", "✅ Solution"),
        ("1. Symptom", "2. Fix steps"),
        ("Symptom", "Ursache", "Lösung"),
        ("现象", "原因", "解决方案"),
    ],
)
def test_a_problem_stays_with_its_solution_however_the_parts_are_headed(read, headings):
    note = "# Disk full\n" + "".join(f"## {heading}\nText.\n" for heading in headings)
    assert [lesson["title"] for lesson in read(note)] == ["Disk full"]


def test_front_matter_gives_the_type_and_the_date(read):
    (lesson,) = read("---\nType: Mistake # careful\ndate: 2023-04-05\n---\nIt broke the cache.")
    assert (lesson["type"], lesson["created_at"][:10], lesson["text"]) == (
        "mistake",
        "2023-04-05",
        "It broke the cache.",
    )


def test_broken_front_matter_is_never_taken_for_advice(read):
    with pytest.raises(HiveError, match=r"my-note\.md: the front matter is not valid YAML"):
        read("---\ntype: mistake\ntags: [a\n---\nText.")


@pytest.mark.parametrize(
    ("problem", "symptom", "solution"),
    [
        ("###", "#### Symptom", "#### Solution"),
        ("###", "#### Symptoms:", "### Solution"),
        ("##", "### Was passiert", "### Abhilfe"),
        ("##", "## Cause", "## Workaround: restart it"),
    ],
)
def test_each_problem_stays_with_its_symptom_and_solution(read, problem, symptom, solution):
    bodies = [f"{symptom}\nerror {n}\n{solution}\n```sh\n# as root\nfix {n}\n```" for n in range(3)]
    sections = [f"{problem} {n + 1}) The build hangs at step {n}\n{body}" for n, body in enumerate(bodies)]
    lessons = read("\n".join(["# Troubleshooting", "- [Builds](#builds)", *sections]))
    assert [(lesson["title"], lesson["text"]) for lesson in lessons] == [
        (f"Troubleshooting: The build hangs at step {n}", body) for n, body in enumerate(bodies)
    ]
    assert lessons[1]["source"].endswith("/my-note.md#the-build-hangs-at-step-1")


def test_problems_that_are_all_headed_alike_are_titled_by_their_first_line(read):
    lessons = read("# FAQ\n## Problem\nDisk full\n## Solution\nPrune.\n## Problem\nPort taken\n## Solution\nKill it.")
    assert [(x["title"], x["text"].split()[-1]) for x in lessons] == [
        ("FAQ: Problem: Disk full", "Prune."),
        ("FAQ: Problem: Port taken", "it."),
    ]


def test_a_short_heading_gets_the_one_above_it(read):
    lessons = read("# Redis\nOur cache.\n## Upgrading\nDrain it first.\n## Memory\nSet maxmemory.")
    assert [lesson["title"] for lesson in lessons] == ["Redis", "Redis: Upgrading", "Redis: Memory"]


@pytest.mark.parametrize("above", ["Things you must never do", "Staging only", "Notes", "Never " + "ever " * 30 + "do"])
@pytest.mark.parametrize("own", ["Delete pg_wal when the disk is full", "Delete " + "all " * 30 + "of pg_wal"])
@pytest.mark.parametrize(("front", "others"), [("", "## Backups\nNightly.\n"), ("---\ntitle: Postgres\n---\n", "")])
def test_a_section_always_carries_the_headings_above_it(read, above, own, front, others):
    text = "\n\n".join(["rm -r pg_wal " * 900] * 2)
    parts = [x for x in read(f"{front}# Runbook\n{others}## {above}\n### {own}\n{text}") if "rm -r" in x["text"]]
    assert len(parts) == 2
    assert all(above in f"{part['title']} {part['text']}" for part in parts)
    assert above == "Notes" or above[:5] in parts[1]["title"]
    assert own in f"{parts[0]['title']} {parts[0]['text']}"


@pytest.mark.parametrize("name", ["db.md", "db.rst", "db.html"])
def test_credentials_are_masked_and_their_lines_named(read, reader, tmp_path, name):
    url = "postgres://admin:q7Xk2mVb9RtLw4Zp8NcJ@db/app"
    note = {
        "db.md": f"---\ndescription: See {url}\n---\n# Database\n\n    psql {url}",
        "db.rst": f"\nSee {url}\n\nConnect::\n\n    psql {url}",
        "db.html": f"<h1>Database</h1>\n<p>See <b>{url}</b></p>\n\n\n<p>Connect:</p>\n<pre>psql {url}</pre>",
    }[name]
    (lesson,) = read(note, name)
    assert lesson["text"].count("postgres://admin:<redacted>@db/app") == 2
    assert sorted(set(reader.masked_at)) == [f"{tmp_path / name}, line {number}" for number in (2, 6)]


def test_a_long_topic_is_cut_between_its_blocks(read):
    block = "```sh\n" + "# a comment\n\nrun --now\n" * 300 + "```"
    lessons = read("# Handbook\n" + "\n\n".join([block] * 4))
    assert [lesson["title"] for lesson in lessons] == ["Handbook (1/2)", "Handbook (2/2)"]
    assert "\n\n".join(lesson["text"] for lesson in lessons) == "\n\n".join([block] * 4)


def test_a_block_longer_than_a_lesson_stays_code_in_each_part(read):
    parts = [lesson["text"] for lesson in read("```sh\n" + "run --now\n" * 5000 + "```")]
    assert all(part.startswith("```sh\nrun") and part.endswith("now\n```") for part in parts)
    assert sum(part.count("run --now") for part in parts) == 5000


def test_all_that_is_left_out_is_named(tmp_path, reader):
    (tmp_path / "elsewhere").mkdir()
    (notes := tmp_path / "notes").mkdir()
    (notes / "linked").symlink_to(tmp_path / "elsewhere")
    for name, text in {
        "kept.MD": "Text.",
        "bare.md": "---\nlayout: page\n---\n",
        "a.pdf": "",
        ".draft.md": "x",
    }.items():
        (notes / name).write_text(text)
    files = read_files(notes, reader)
    assert sorted(place.rpartition("/")[2] for place, _ in reader.left_out) == [
        ".draft.md",
        "a.pdf",
        "bare.md",
        "linked",
    ]
    assert [record.content.text for records in files.values() for record in records] == ["Text."]
