import pytest

from bhived_server import upkeep
from bhived_server.errors import StorageError, StorageReadOnlyError
from hive_support import eventually


@pytest.mark.parametrize(
    ("error", "said"), [(StorageError("it is gone"), ["Could not save: it is gone"]), (StorageReadOnlyError(""), [])]
)
def test_a_failing_chore_is_tried_again_and_reported_at_most_once(error, said, monkeypatch, caplog):
    monkeypatch.setattr(upkeep, "ROUND_SECONDS", 0.001)
    attempts = []

    def fail():
        attempts.append(1)
        raise error

    chores = upkeep.Upkeep(saving={"save": fail}, improving={})
    chores.start()
    eventually(lambda: len(attempts) > 2)
    chores.stop()
    assert caplog.messages == said
