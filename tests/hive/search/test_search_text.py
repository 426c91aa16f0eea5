"""What becomes of a text before it is compared."""

import pytest

from bhived_server.search.noise import LONGEST, gist
from bhived_server.search.words import terms

PYTHON = """\
Traceback (most recent call last):
  File "/srv/shop/main.py", line 14, in <module>
    total = prices["tea"]
            ~~~~~~^^^^^^^
KeyError: 'tea'
"""
EXCEPTION_GROUP = """\
  + Exception Group Traceback (most recent call last):
  |   File "main.py", line 9, in run
  |     async with TaskGroup() as group:
    | KeyError: 'tea'
"""
NODE = """\
TypeError: cart.map is not a function
    at total (/srv/shop/cart.js:3:8)
    at node:internal/main/run_main_module:28:49
"""
RUST = """\
error[E0308]: mismatched types
 --> src/main.rs:2:18
  |
2 |     let n: i32 = "one";
  |                  ^^^^^ expected `i32`
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        (PYTHON, "KeyError: 'tea'"),
        (EXCEPTION_GROUP, "KeyError: 'tea'"),
        (NODE, "TypeError: cart.map is not a function"),
        (RUST, "error[E0308]: mismatched types expected `i32`"),
        ("src/app.py:3: \x1b[1;31merror:\x1b[0m Missing return", "error: Missing return"),
        ("cannot open /srv/shop/.env or C:\\shop\\app.ini", "cannot open .env or app.ini"),
        ("2026-03-01T10:00:01Z retry 1\n2026-03-01T10:00:02Z retry 2", "retry 2"),
    ],
)
def test_only_what_went_wrong_is_kept(pasted, expected, newline):
    assert gist(pasted.replace("\n", newline)) == expected


@pytest.mark.parametrize(
    "text", ["use and/or in CI/CD", "refused on 127.0.0.1:5432", "at least 3", "app.py:12", "a | b"]
)
def test_other_text_stays(text):
    assert gist(text) == text


def test_a_long_log_keeps_the_question_and_the_trouble():
    chatter = [f"Compiling {first}{second}" for first in "bcdfg" for second in "klpqxz"]
    log = [
        "Why does it stop?",
        *chatter,
        "error: linker not found",
        "help: install cc",
        *map(str.upper, chatter),
    ]
    assert gist("\n".join(log)) == "Why does it stop? error: linker not found help: install cc"


@pytest.mark.parametrize("unit", ["word ", "a.", "/a", " ", "1", "-", 'File "', "\n", " at 1"])
def test_a_very_long_text_keeps_both_ends(unit):
    kept = gist(f"start {unit * (20_000 // len(unit))} end")
    assert (kept[:5], kept[-3:]) == ("start", "end")
    assert len(kept) <= LONGEST + 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Not CONNECTING to the café", ["not", "connect", "to", "the", "cafe"]),
        ("cafe\u0301s ＡＰＩ", ["cafe", "api"]),
        ("max_overflow=5", ["max", "overflow", "5"]),
        ("用Docker连数据库", ["用", "docker", "连数", "数据", "据库"]),
        ("half\ud83demoji\x00nul", ["half", "emoji", "nul"]),
        ('* "', []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected
