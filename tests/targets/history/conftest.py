"""Each test imports its own framework, so that only the worker that runs it pays for that."""

from importlib import import_module

import pytest

from drivers.base import YAML_FIX, Script
from support import TEXT, TITLE


@pytest.fixture(autouse=True)
def _lessons(configured):
    configured.add(TITLE, TEXT)
    configured.add("No module named 'yaml'", YAML_FIX)


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def model(request, script):
    (target,) = request.node.get_closest_marker("xdist_group").args
    return import_module(f"drivers.{target}_driver").scripted_model(script)
