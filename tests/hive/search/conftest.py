import pytest

from bhived_server.search import load_embedder, stored_vectors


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
