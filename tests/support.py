"""Samples and helpers that several test folders share."""

import ast
import inspect
import random
import re
import string
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
UV = ROOT / ".envs/uv/bin/uv"
BIN = Path(sys.executable).parent

QUESTION = "boto3 raises NoRegionError inside my Lambda. How do I fix it?"
TITLE = "boto3 NoRegionError in Lambda"
TEXT = "boto3 raises NoRegionError inside Lambda when no region is set. Pass region_name to the client."
LESSON = {"title": TITLE, "text": TEXT}
HEADING = "## Shared lessons (from bhived)"


def github_token():
    """Built at run time, so that no scanner finds a token in the repository."""
    return "gh" + "p_" + "".join(random.Random(7).choices(string.ascii_letters + string.digits, k=36))


def bodies(hive, path):
    return [request.json for request in hive.requests if request.path == path and request.method == "POST"]


def searches(hive):
    return bodies(hive, "/v2/query")


def writes(hive):
    return bodies(hive, "/v1/memories")


def eventually(condition, seconds=20):
    """For what a background thread is about to do."""
    give_up_at = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < give_up_at, "the condition never came true"
        time.sleep(0.005)
    return outcome


def code_blocks(path, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / path).read_text(encoding="utf-8"), re.M | re.S)


def run_example(code, names, run_async):
    """Runs a block from the docs, which may await at its top level. Returns its variables."""
    outcome = eval(compile(code, "<example>", "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
    if inspect.iscoroutine(outcome):
        run_async(outcome)
    return names


def git(folder, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def repository(folder, remote=None, message=None):
    """A git repository with one commit."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", message or f"Start {folder.name}")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder
