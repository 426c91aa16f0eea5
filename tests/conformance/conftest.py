"""The same tests run on every target. `needs` limits one to targets that have a feature."""

import pytest

from drivers import ALL_TARGETS, chosen_targets, driver_for


def pytest_generate_tests(metafunc):
    if "target" not in metafunc.fixturenames:
        return
    needs = [feature for mark in metafunc.definition.iter_markers("needs") for feature in mark.args]
    if metafunc.module.__name__ == "test_tools_everywhere":
        needs.append("tools")
    every_mode = metafunc.definition.get_closest_marker("every_mode")
    cases = [
        # One worker per target, so that a framework is imported once.
        pytest.param(name, mode, marks=pytest.mark.xdist_group(name))
        for name, target in chosen_targets(metafunc.config.getoption("targets")).items()
        if all(getattr(target, feature) for feature in needs)
        for mode in (target.modes if every_mode else target.modes[:1])
    ]
    metafunc.parametrize(("target", "mode"), cases)


@pytest.fixture
def features(target):
    return ALL_TARGETS[target]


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
