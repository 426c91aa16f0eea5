import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bhived_server.lessons.comparison import Wording
from hive_support import PRUNE


def pair(before, after):
    """Two long texts, so that one differing word leaves them more than 90% alike."""
    return Wording.of(f"{PRUNE} {before} afterwards."), Wording.of(f"{PRUNE} {after} afterwards.")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Restart it", "restart   it,"),
        ("Restart the daemon", "Restart a daemon"),
        ("Restart it", "Restart it quickly"),
        ("Don't wait", "Do not wait"),
        ("Don’t wait", "Don't wait"),
        ("Visit the caf\u00e9", "Visit the cafe\u0301"),
    ],
)
def test_texts_that_say_the_same(before, after):
    first, second = pair(before, after)
    assert first.agrees_with(second)
    assert second.agrees_with(first)
    assert first.fingerprints("local") & second.fingerprints("local")
    assert not first.fingerprints("local") & second.fingerprints("other")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Pin 1.14", "Pin 1.15"),
        ("Set it to 5", "Set it to -5"),
        ("Set it to 0.5", "Set it to .5"),
        ("Retry", "Retry twice"),
        ("Go from 2 to 3", "Go from 3 to 2"),
        ("Set pool_size", "Set pool_timeout"),
        ("Call getUser", "Call getuser"),
        ("Pass -d", "Pass -D"),
        ("Set DEBUG", "Set debug"),
        ("Run git push", "Run git push --force"),
        ("Run `git push`", "Run `git push origin`"),
        ("Deploy it", "Deploy it with Helm"),
        ("Run cd .", "Run cd .."),
        ("Check x < y", "Check x > y"),
        ("Call close", "Call close()"),
        ("Use npm", "Use pnpm"),
        ("Enable caching", "Disable caching"),
        ("Prefer tabs to spaces", "Prefer spaces to tabs"),
        ("Use sudo", "Never use sudo"),
        ("Use sudo", "Don't use sudo"),
        ("Use sudo", "Stop, use sudo"),
        ("You should use sudo", "You shouldnt use sudo"),
        ("Use sudo, not su", "Do not use sudo, su"),
        ("Das hilft", "Das hilft nicht"),
        ("要重启", "不要重启"),
        ("再起動する", "再起動しない"),
    ],
)
def test_texts_that_differ(before, after):
    first, second = pair(before, after)
    assert not first.agrees_with(second)
    assert not second.agrees_with(first)


def test_a_denial_has_the_same_subject():
    assert Wording.of("Do not use sudo on Linux.").denies(Wording.of("Use sudo on Linux."))
    assert not Wording.of("Do not use sudo on macOS.").denies(Wording.of("Use sudo on Linux."))


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(min_size=1))
def test_any_text_finds_and_agrees_with_itself(text):
    wording = Wording.of(text)
    assert wording.fingerprints("local")
    assert wording.agrees_with(wording)
    assert not wording.denies(wording)
