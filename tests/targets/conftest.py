"""test_NAME.py is left out when NAME's framework lives in another environment, unless `--targets` names it."""

from drivers import ALL_TARGETS, chosen_targets


def pytest_ignore_collect(collection_path, config):
    name = collection_path.stem.removeprefix("test_")
    is_elsewhere = name in ALL_TARGETS and ALL_TARGETS[name].environment
    return True if is_elsewhere and name not in chosen_targets(config.getoption("targets")) else None
