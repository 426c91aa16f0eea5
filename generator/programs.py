"""Runs the other programs that generation needs."""

import subprocess
import sys

from .source import SpecError


def run_module(failure: str, module: str, *arguments: str) -> None:
    done = subprocess.run([sys.executable, "-m", module, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise SpecError(f"{failure}:\n{done.stdout}{done.stderr}")
