"""No target is left out of the suite without a red test."""

import pytest

from drivers import ALL_TARGETS, FOLDER, chosen_targets
from support import ROOT


def test_every_target_has_a_driver():
    generated = {folder.name for folder in (ROOT / "templates/targets").iterdir() if folder.is_dir()}
    drivers = {path.name.removesuffix("_driver.py") for path in FOLDER.glob("*_driver.py")}
    assert generated | {"function_calling"} == drivers == set(ALL_TARGETS)


def test_make_runs_the_targets_that_have_their_own_environment():
    makefile = (ROOT / "Makefile").read_text()
    assert [name for name, target in ALL_TARGETS.items() if target.environment and name not in makefile] == []


def test_a_misspelt_target_is_an_error():
    with pytest.raises(ValueError, match=r"no driver for \['strnds'\]"):
        chosen_targets("langchain,strnds")
