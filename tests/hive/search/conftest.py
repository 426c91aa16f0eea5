from contextlib import ExitStack

import pytest

from bhived_server.hive import Hive
from bhived_server.search import load_embedder, stored_vectors
from bhived_server.transfer import import_lessons
from hive_support import Agent


@pytest.fixture(scope="session")
def model():
    embedder = load_embedder()
    assert embedder, "these tests need the search model"
    return embedder


@pytest.fixture
def with_model(_keywords_only, model, monkeypatch):
    """Hives get the model, which is loaded once for all tests."""
    monkeypatch.delenv("BHIVED_KEYWORDS_ONLY")
    monkeypatch.setattr(stored_vectors, "load_embedder", lambda: model)
    return model


@pytest.fixture(params=["model", "keywords only"])
def embedder(request):
    return request.getfixturevalue("with_model") if request.param == "model" else None


@pytest.fixture
def hive_of(sqlite_url):
    """An agent on an embedded hive of these lessons, which get their places in the list as ids."""
    with ExitStack() as agents:

        def fill(lessons):
            records = [{"id": str(number), "type": "instruction", **each} for number, each in enumerate(lessons)]
            with Hive(sqlite_url) as hive:
                import_lessons(hive, records)
            return agents.enter_context(Agent.embedded(sqlite_url))

        yield fill
