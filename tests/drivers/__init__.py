"""One driver per target: a real agent with a scripted model, behind the interface of `base.Driver`."""

from importlib import import_module
from typing import NamedTuple


class Target(NamedTuple):
    """What the suite must know before it imports a framework."""

    modes: tuple = ("async", "stream")
    recall: bool = True
    images: bool = True
    options: bool = True  # `approve`, `scope` and `read_only`
    sees_tools: bool = True  # Whether recall can tell which tools the agent has.


TARGETS = {
    "strands": Target(modes=("sync", "async", "stream")),
    "nemo": Target(modes=("async",), images=False, sees_tools=False),
    "ag2": Target(modes=("async",)),
    "dify": Target(modes=("sync",), recall=False, options=False),
    "mcp": Target(modes=("async",), recall=False),
    "langchain": Target(modes=("sync", "async", "stream")),
    "agent_framework": Target(),
    "pydantic_ai": Target(modes=("sync", "async", "stream")),
    "openai_agents": Target(modes=("sync", "async", "stream")),
    "google_adk": Target(modes=("sync", "async", "stream")),
    "llama_index": Target(sees_tools=False),
    "function_calling": Target(modes=("sync", "async"), recall=False),
}


def driver_for(target):
    return import_module(f"drivers.{target}_driver").Driver
