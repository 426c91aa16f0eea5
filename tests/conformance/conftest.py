"""The same tests run on every target. `needs` limits one to targets that have a feature."""

import pytest

from drivers import TARGETS, driver_for


def pytest_generate_tests(metafunc):
    if "target" not in metafunc.fixturenames:
        return
    chosen = metafunc.config.getoption("targets")
    needs = [feature for mark in metafunc.definition.iter_markers("needs") for feature in mark.args]
    every_mode = metafunc.definition.get_closest_marker("every_mode")
    cases = [
        # One worker per target, so that a framework is imported once.
        pytest.param(name, mode, marks=pytest.mark.xdist_group(name))
        for name, target in TARGETS.items()
        if (not chosen or name in chosen.split(",")) and all(getattr(target, feature) for feature in needs)
        for mode in (target.modes if every_mode else target.modes[:1])
    ]
    metafunc.parametrize(("target", "mode"), cases)


@pytest.fixture
def agent(target, mode, configured):
    """Builds agents of the target: `agent(tools={...}, recall={...})`."""
    built = []

    def build(**parts):
        built.append(driver_for(target)(mode, **parts))
        return built[-1]

    yield build
    for driver in built:
        driver.close()


def pytest_collection_modifyitems(items):
    """A test that applies to none of the chosen targets is left out, not reported as skipped."""
    items[:] = [item for item in items if "NOTSET" not in item.name]
