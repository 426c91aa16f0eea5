import os
from pathlib import Path

import pytest

from benchmarks.no_telemetry import NO_TELEMETRY
from bhived._core import process
from bhived._transport import flow

pytest_plugins = ["bhived_server.pytest_plugin"]

# Set before any framework is imported, and inherited by every process that a test starts.
os.environ |= NO_TELEMETRY
os.environ.pop("PYTHONUNBUFFERED", None)  # Users' output is buffered, which can delay or reorder it.
os.environ.setdefault("HF_HOME", str(Path(__file__).parents[1] / ".envs/models"))  # Each test has its own HOME.


def pytest_addoption(parser):
    parser.addoption("--targets", help="run the conformance suite on these targets only, comma-separated")


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory, request):
    """No test sees the settings of whoever runs it."""
    if request.node.get_closest_marker("live"):
        return None
    for name in [name for name in os.environ if name.startswith(("BHIVED_", "CLAUDE_", "XDG_"))]:
        monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def _no_memory_of_other_tests():
    """Outages are remembered per URL for the whole process, and ports get reused."""
    from bhived.recall import _pauses

    _pauses._pauses._entries.clear()
    _pauses._warned_at._entries.clear()


@pytest.fixture
def configured(hive, monkeypatch):
    """The hive, set as a user would set it."""
    monkeypatch.setenv("BHIVED_API_URL", hive.url)
    monkeypatch.setenv("BHIVED_API_KEY", hive.key)
    return hive


class Clock:
    def __init__(self):
        self.waits = []
        self._real, self._skipped = process.now, 0.0

    def now(self):
        return self._real() + self._skipped

    def skip(self, seconds):
        self._skipped += seconds


@pytest.fixture
def clock(monkeypatch):
    """Waits between retries are recorded and skipped."""
    clock = Clock()

    def run(step):
        clock.waits.append(step.seconds)
        clock.skip(step.seconds)

    async def arun(step):
        run(step)

    monkeypatch.setattr(process, "now", clock.now)
    monkeypatch.setattr(flow.Sleep, "run", run)
    monkeypatch.setattr(flow.Sleep, "arun", arun)
    return clock
