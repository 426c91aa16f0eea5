"""One driver per target: a real agent with a scripted model, behind the interface of `base.BaseDriver`.

A target needs two files here: NAME_driver.py, and NAME.toml with those fields of `Target` that differ.
"""

import tomllib
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent


class Target(NamedTuple):
    """What the suite must know before it imports a framework."""

    modes: tuple = ("async", "stream")
    environment: str | None = None  # If the framework needs one of its own, the target runs only with `--targets`.
    tools: bool = True
    options: bool = True  # `approve`, `scope` and `read_only`
    recall: bool = True
    hook: bool = True  # Recall is a class with the shared options, and not an entry in a configuration file.
    history: bool = True  # A conversation has more than one turn.
    resumes: bool = True  # The framework can save a conversation for another process.
    stores_blocks: bool = False  # It has no side state, so blocks are saved with the messages.
    images: bool = True
    sees_tools: bool = True  # Recall can tell which tools the agent has.


ALL_TARGETS = {path.stem: Target(**tomllib.loads(path.read_text())) for path in sorted(FOLDER.glob("*.toml"))}
TARGETS = {name: target for name, target in ALL_TARGETS.items() if target.environment is None}


def chosen_targets(option):
    """The targets that `--targets` names, or else those that share the main environment."""
    names = option.split(",") if option else TARGETS
    if unknown := [name for name in names if name not in ALL_TARGETS]:
        raise ValueError(f"--targets: there is no driver for {unknown}. There are: {', '.join(ALL_TARGETS)}")
    return {name: ALL_TARGETS[name] for name in names}


def driver_for(target):
    return import_module(f"drivers.{target}_driver").Driver
