import pytest
from browsing import Visitor

from bhived.cli.console_client import ConsoleClient
from bhived_server.console.application import console_route
from bhived_server.testing import LocalHive
from hive_support import Agent


@pytest.fixture
def hive(sqlite_url):
    with LocalHive(sqlite_url, extra_routes=[console_route(ConsoleClient())]) as hive:
        yield hive


@pytest.fixture
def visitor(hive, stack):
    """Makes visitors, signed in with `key` if one is given."""

    def make(key=None):
        made = stack.enter_context(Visitor(f"{hive.url}/console/"))
        made.sign_in(key) if key else made.open()
        return made

    return make


@pytest.fixture
def admin_key(hive):
    return hive.create_key(role="admin", name="Platform lead")


@pytest.fixture
def admin(visitor, admin_key):
    return visitor(admin_key)


@pytest.fixture
def api(hive, admin_key, stack):
    """The admin's key, used over the API."""
    return stack.enter_context(Agent(hive.url, admin_key))


@pytest.fixture
def builder(hive, stack):
    """An agent that writes."""
    return stack.enter_context(Agent(hive.url, hive.create_key(name="Build agents")))
