"""Runs a benchmark once for each framework, in a process of its own: Dify's SDK patches the one that imports it."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from .harness import row
from .no_telemetry import NO_TELEMETRY

_ROOT = Path(__file__).parents[1]


def run_each(module: str, frameworks: Iterable[Callable[..., object]], **variables: str) -> None:
    """The module gets the framework's name as its argument. A framework with its own environment runs in that."""
    for name in (each.__name__ for each in frameworks):
        is_apart = (_ROOT / "requirements" / f"{name}.in").exists()
        python = _ROOT / ".envs" / name / "bin/python" if is_apart else Path(sys.executable)
        if not python.exists():
            row(name, f"needs `make test-{name}` first")
            continue
        with tempfile.TemporaryDirectory() as home:
            environment = os.environ | NO_TELEMETRY | {"HOME": home, "PYTHONWARNINGS": "ignore"} | variables
            subprocess.run([python, "-m", module, name], env=environment, check=True)
