"""The files that teams have: trackers' exports, pages of documentation sites, and lists of tips."""

import json

import pytest

from bhived_server.errors import HiveError

TICKETS = [{"title": "Disk", "body": "Prune."}, {"title": "Port", "body": "Kill it."}]


def contents(lessons):
    return [(lesson["title"], lesson["text"]) for lesson in lessons]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("wrapped", "within"),
    [
        ({"total": 2, "issues": TICKETS, "labels": [{"name": "bug"}]}, ""),
        ({"issues": TICKETS}, "issues."),
        ({"title": "Search results", "results": TICKETS}, ""),
        ({"data": {"issues": {"edges": [{"node": each} for each in TICKETS]}}}, ""),
        ({"issues": [{"fields": each} for each in TICKETS]}, "fields."),
        ({"OPS-1": TICKETS[0], "OPS-2": TICKETS[1]}, ""),
    ],
)
def test_wrapped_records_are_a_lesson_each(read, wrapped, within, indent):
    lessons = read(json.dumps(wrapped, indent=indent), "a.json", f"{within}title", f"{within}body")
    assert contents(lessons) == [("Disk", "Prune."), ("Port", "Kill it.")]


def test_a_wrong_field_name_is_answered_with_the_right_ones(read):
    with pytest.raises(HiveError, match=r"no row has the field 'text'.*title, body"):
        read(json.dumps({"issues": TICKETS}), "a.json")


@pytest.mark.parametrize(
    ("field", "date"),
    [
        ("Created", "23/Mar/21 10:15 AM"),
        ("createdAt", "2021-03-23T10:15:00Z"),
        ("created", "2021-03-23T10:15:00.000+0100"),
        ("Date", "23.03.2021"),
        ("Created Date", "3/23/2021 10:15:00 AM"),
        ("created_on", "March 23, 2021"),
        ("sys_created_on", "2021/03/23 10:15"),
        ("Opened", "44278.5"),
        ("created_time", "1616494500000"),
        ("created_at", "Tue Mar 23 2021 00:30:00 GMT-0100 (Azores Time)"),
    ],
)
def test_dates_are_kept(read, field, date):
    for name, content in {
        "a.csv": f'title,text,{field}\nDisk,Prune.,"{date}"',
        "a.jsonl": json.dumps({"title": "Disk", "text": "Prune.", field: date}),
        "a.md": f"---\n{field}: '{date}'\n---\nPrune.",
    }.items():
        assert read(content, name)[0]["created_at"][:10] == "2021-03-23"


def test_an_ambiguous_date_is_settled_by_the_others_or_named(read, reader):
    table = "title,text,Created\nDisk,Prune.,03/04/2021\n"
    assert read(f"{table}Port,Kill it.,23/04/2021", "a.csv")[0]["created_at"][:10] == "2021-04-03"
    with pytest.raises(HiveError, match=r"line 2: '03/04/2021' may have .* --date-order"):
        read(table, "a.csv")
    assert "created_at" not in read(table.replace("03/04/2021", "last spring"), "a.csv")[0]
    assert "line 2: 'last spring'" in reader.left_out[0].place
    reader.is_day_first = False
    assert read(table, "a.csv")[0]["created_at"][:10] == "2021-03-04"


def test_a_date_that_an_earlier_import_missed_is_put_right(write, report, export, sqlite_url):
    for columns, cells in [("", ""), (",Created", ",23.03.2021")]:
        report(write("a.csv", f"title,text{columns}\nDisk,Prune.{cells}"))
    assert [lesson["updated_at"][:10] for lesson in export(sqlite_url)] == ["2021-03-23"]


COMMAND = "make *_test 2>&1 |\n  tee <log>"
ESCAPED = "make *_test 2&gt;&amp;1 |\n  tee &lt;log&gt;"


def node(kind, *content, key="content"):
    return {"type": kind, key: [{"type": "text", "text": x} if isinstance(x, str) else x for x in content]}


@pytest.mark.parametrize(
    "body",
    [
        f"<p>Run&nbsp;my_job:</p><pre><code>{ESCAPED}</code></pre>",
        f"Run my_job:<pre>{ESCAPED}</pre>",
        '<p>Run my_job:</p><ac:structured-macro ac:name="code"><ac:parameter ac:name="language">sh</ac:parameter>'
        f"<ac:plain-text-body><![CDATA[{COMMAND}]]></ac:plain-text-body></ac:structured-macro>",
        node("doc", node("paragraph", "Run ", "my_job:"), node("codeBlock", COMMAND)),
        json.dumps(node("doc", node("paragraph", "Run my_job:"), node("codeBlock", COMMAND))),
        [
            {"type": kind, kind: {"rich_text": [{"type": "text", "text": {"content": text}, "plain_text": text}]}}
            for kind, text in [("paragraph", "Run my_job:"), ("code", COMMAND)]
        ],
        node(
            "rich_text",
            node("rich_text_section", "Run my_job:"),
            node("rich_text_preformatted", COMMAND),
            key="elements",
        ),
        {"root": node("root", node("paragraph", "Run my_job:"), node("code", COMMAND, key="children"), key="children")},
        {"ops": [{"insert": "Run "}, {"insert": f"my_job:\n\n```\n{COMMAND}\n```\n"}]},
        {"nodeType": "document", "content": [node("paragraph", "Run my_job:"), {"nodeType": "code", "value": COMMAND}]},
    ],
)
def test_a_body_in_html_or_rich_text_has_its_commands_as_typed(read, body):
    (lesson,) = read(json.dumps([{"title": "Make", "text": body}]), "a.json")
    assert lesson["text"] == f"Run my_job:\n\n```\n{COMMAND}\n```"


def test_a_tree_keeps_its_lists_and_what_was_struck_out(read):
    struck = {"type": "text", "text": "Drop it.", "marks": [{"type": "strike"}]}
    steps = node("orderedList", *(node("listItem", node("paragraph", each)) for each in (struck, "Wait.")))
    assert (
        read(json.dumps([{"title": "A", "text": node("doc", steps)}]), "a.json")[0]["text"]
        == "1. ~~Drop it.~~\n2. Wait."
    )


@pytest.mark.parametrize("body", ["Use List<T>, and a && b.", "Write `<p>a &gt; b</p>`.", "Put <br> after <name>."])
def test_text_that_only_speaks_of_html_stays(read, body):
    assert read(json.dumps([{"title": "A", "text": body}]), "a.json")[0]["text"] == body


PAGES = {
    "faq.mdx": """import { Accordion } from "@site/ui"

# FAQ

<AccordionGroup>
    <Accordion
      title="Why does make fail?" icon={<Icon name="x" />}>
        Run this:

        ```
        make *_test 2>&1 |
          tee <log>
        ```
    </Accordion>
    <Accordion title="Which port?">Use 8710.</Accordion>
</AccordionGroup>
""",
    "faq.md": f"""# FAQ
<details><summary>Why does make fail?</summary>

Run this:

```
{COMMAND}
```
</details>
<details>
  <summary>Which port?</summary>
  Use 8710.
</details>
""",
    "faq.html": f"""<html><head><title>Docs</title><script>track()</script></head><body><nav>Home</nav><main>
<h1>FAQ<a class="headerlink" href="#faq">¶</a></h1><h2>Why does make fail?</h2><p>Run this:</p><pre>{ESCAPED}</pre>
<h2>Which port?</h2>Use 8710.</main><footer>Imprint</footer>""",
    "faq.rst": """FAQ
===

.. _make:

Why does make fail?
-------------------

Run this:

.. code-block:: sh

   make *_test 2>&1 |
     tee <log>

Which port?
-----------

Use 8710.
""",
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_gives_a_lesson_for_each_question(read, name):
    assert contents(read("\ufeff" + PAGES[name].replace("\n", "\r\n").replace("# ", "#\xa0"), name)) == [
        ("FAQ: Why does make fail?", f"Run this:\n\n```\n{COMMAND}\n```"),
        ("FAQ: Which port?", "Use 8710."),
    ]


def test_tabs_and_warnings_stay_with_their_section(read):
    page = '# Install\n<Tabs>\n  <Tab title="npm">\n    npm i\n  </Tab>\n</Tabs>\n<Warning>Not as root.</Warning>'
    assert contents(read(page, "a.mdx")) == [("Install", "**npm**\n\nnpm i\n\n**Warning**\n\nNot as root.")]


def test_restructured_text_opens_no_other_file_and_loses_nothing_of_sphinx(read, reader, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("docutils.conf", "[general]\nfile_insertion_enabled: yes\nraw_enabled: yes")
    secret = write("secret.txt", "Private.")
    opening = [f"include:: {secret}", f"raw:: html\n   :file: {secret}", f"csv-table::\n   :file: {secret}"]
    directives = "".join(f".. {each}\n\n" for each in [*opening, "deprecated:: 2.0\n\n   Use the new one."])
    (lesson,) = read(f"Call :func:`make_all`.\n\n{directives}", "a.rst")
    assert lesson["text"] == "Call `make_all`.\n\n```\n.. deprecated:: 2.0\n\n   Use the new one.\n```"
    assert len(reader.left_out) == 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.adoc", "= Title", "AsciiDoc cannot be imported"),
        ("a.pdf", "%PDF-1.7", "PDF cannot be imported"),
        ("a.html", "<div>" * 5000, "HTML nests too deeply"),
        ("a.rst", "word " * 5000, "reStructuredText has a line that is too long"),
    ],
    ids=lambda value: value[:9],
)
def test_what_cannot_be_read_is_refused_by_name(read, name, content, cause):
    with pytest.raises(HiveError, match=cause):
        read(content, name)


TIPS = [
    "- If pytest says `database is locked`, stop the dev server.",
    "- Regenerate the client after each change to the spec:\n  ```\n  make client\n  ```",
    "- `ENOSPC` from the watcher means too few inotify watches.",
]


@pytest.mark.parametrize(("name", "heading"), [("CLAUDE.md", "Notes"), ("a.md", "Gotchas"), ("a.md", "Web")])
def test_each_tip_is_a_lesson_with_what_limits_it(read, name, heading):
    lessons = read("\n".join(["# App", "Ours.", f"## {heading}", "On Linux:", *TIPS, "", "Never in production."]), name)
    assert [x["text"] for x in lessons[1:]] == [f"On Linux:\n\n{tip}\n\nNever in production." for tip in TIPS]
    assert lessons[1]["title"] == f"App: {heading}: If pytest says database is locked, stop the dev server."


@pytest.mark.parametrize(
    ("name", "section"),
    [
        ("CLAUDE.md", "Stack\n- Python 3.12\n- Postgres and Redis"),
        ("CLAUDE.md", "Release\n- Raise the version in the manifest file.\n- Then tag the commit and push the tag."),
        ("CLAUDE.md", "Release\n1. Raise the version in the manifest file.\n2. Tag the commit and push the tag."),
        ("a.md", "Disk full\n- Stop the database on the primary.\n- Move the oldest logs to the archive."),
        ("a.md", "Disk full\n## Diagnosis\n" + "\n".join(TIPS)),
    ],
)
def test_steps_and_fragments_stay_together(read, name, section):
    assert len(read(f"# {section}", name)) == 1
