"""The `hive` fixture. Opt in with `pytest_plugins = ["bhived_server.pytest_plugin"]`."""

from collections.abc import Iterator

import pytest

from bhived_server.testing import LocalHive


@pytest.fixture
def hive() -> Iterator[LocalHive]:
    """An empty hive on a loopback port."""
    with LocalHive() as local:
        yield local
