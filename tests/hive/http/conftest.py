import pytest

from hive_support import Agent


@pytest.fixture(params=["served", "embedded"])
def client(request, sqlite_url, stack):
    """An agent behind each of the two adapters."""
    if request.param == "embedded":
        return stack.enter_context(Agent.embedded(sqlite_url))
    return request.getfixturevalue("member")


@pytest.fixture
def member(hive, stack):
    return stack.enter_context(Agent(hive.url, hive.key))
