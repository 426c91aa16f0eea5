"""Runs the examples of spec/errors.yaml."""

import re
from pathlib import Path

import pytest

from bhived_spec import errors
from generator.errors import read_kinds
from generator.source import SpecError, YamlFile

KINDS = read_kinds(YamlFile(Path(__file__).parents[3] / "spec/errors.yaml"))


@pytest.mark.parametrize("name", KINDS)
def test_a_kinds_examples(name):
    generated = getattr(errors, name.upper())
    assert generated == KINDS[name].pattern
    for case in KINDS[name].cases:
        assert [text for text in case.examples if not re.search(case.pattern, text, re.MULTILINE)] == []
        assert [text for text in case.but_not if re.search(generated, text)] == []


@pytest.mark.parametrize(
    ("pattern", "cause"), [("(a", "missing \\)"), ("{later}", "no earlier kind is called 'later'")]
)
def test_a_wrong_pattern_is_named_by_its_line(tmp_path, pattern, cause):
    path = tmp_path / "errors.yaml"
    path.write_text(f"first:\n  means: A.\n  cases:\n    - examples: [a]\n      pattern: '{pattern}'\n")
    with pytest.raises(SpecError, match=f"errors.yaml:5: first.cases.0.pattern: {cause}"):
        read_kinds(YamlFile(path))
