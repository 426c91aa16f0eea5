"""The shape of `spec/hosts.yaml`, and what the templates for coding agents print."""

import json
import re
from typing import Any, Literal

from pydantic import Field

from .source import YamlFile
from .tools_file import Entry, Name, Text

_SUMMARY = "Shows a known fix when a command fails, and lets the agent search and save lessons."


class Files(Entry):
    """`${NAME:-path}` is the variable's value if it is set, as in a shell."""

    hooks: Text
    mcp: Text
    skills: Text


class Event(Entry):
    means: Literal["prompt", "command", "success", "failure", "reset"]
    """A `command` ended, well or not. A `success` is one whose exit code is 0 unless the input states another.

    A `reset` takes the earlier lessons out of the model's context.
    """
    matcher: re.Pattern[str] | None = None
    """The tools, or the causes of a reset, that the hook is for."""


class Input(Entry):
    """Where things are in the JSON that a hook gets. A dotted path also leads through JSON inside a string."""

    conversation: list[Text]
    tool: Text = "tool_name"
    command: Text = "tool_input.command"
    output: list[Text]
    unfinished: list[Text] = Field(default_factory=list)
    """Any of these is true if the command was interrupted or still runs."""
    unfinished_in_output: re.Pattern[str] | None = None
    exit_code: Text | None = None
    exit_code_in_output: re.Pattern[str] | None = None
    exit_code_in_transcript: bool = False
    added_to_prompt: re.Pattern[str] | None = None
    """The parts of a prompt that the user did not write."""
    added_to_output: re.Pattern[str] | None = None
    """The parts of the output that the command did not print."""


class HostEntry(Entry):
    title: Text
    programs: list[Text]
    folder: Text
    """The host counts as installed if this exists, or if one of its programs is on the PATH."""
    user: Files
    project: Files
    refuses_comments: bool = False
    """Whether the host ignores a hooks file that has comments."""
    flat_hooks: bool = False
    """Whether an event lists hooks, in a file with a `version`. Otherwise it lists groups of hooks."""
    event_as_argument: bool = False
    """For a host whose input does not name the event."""
    hook: dict[str, Any]
    """The fields of each hook besides its type and command."""
    servers_key: Text = "mcpServers"
    server: dict[str, Any] = Field(default_factory=dict)
    """The fields of the MCP server's entry besides its command."""
    step: Text | None = None
    """What the user must still do after setup."""
    project_step: Text | None = None
    events: dict[Text, Event]
    input: Input
    reply: Text = "hookSpecificOutput"
    """The key that takes our text. This default takes it together with the event's name."""
    wrapper_tag: Text | None = None
    """The tag that the host puts around our text, and that a lesson must not be able to close."""
    escapes_tags: bool = False
    """Whether the host rewrites `<` and `>`, so that the fence needs square brackets."""


def coding_agent_values(file: YamlFile, texts: dict[str, str], version: str) -> dict[str, Any]:
    hosts = {name: _finished(name, host) for name, host in file.parsed_as(dict[Name, HostEntry]).items()}
    plugin = {"name": "bhived", "description": _SUMMARY, "version": version, "author": {"name": "bhived"}}
    listing = {"name": "bhived", "description": _SUMMARY, "source": "./bhived"}
    documents = {
        "marketplace": {"name": "bhived", "description": _SUMMARY, "owner": plugin["author"], "plugins": [listing]},
        "plugin": plugin,
        "hooks": {"hooks": {event: [entry] for event, entry in hosts["claude"]["hooks"].items()}},
        "mcp": {"mcpServers": {"bhived": hosts["claude"]["server"]}},
    }
    return {
        "hosts": hosts,
        "texts": texts,
        "plugin": {name: json.dumps(document, indent=2) for name, document in documents.items()},
    }


def _finished(name: str, host: HostEntry) -> dict[str, Any]:
    """The host as plain data, with the entries for its files. Setup adds only the folder of our programs."""
    data = host.model_dump(mode="json", exclude={"hook", "event_as_argument"})
    hooks = {}
    for event, details in host.events.items():
        command = f"bhived-hook {name} {event}" if host.event_as_argument else f"bhived-hook {name}"
        hook = {"type": "command", "command": command, **host.hook}
        matcher = {"matcher": details.matcher.pattern} if details.matcher else {}
        hooks[event] = matcher | (hook if host.flat_hooks else {"hooks": [hook]})
    return data | {"name": name, "hooks": hooks, "server": {"command": "bhived", "args": ["mcp"], **host.server}}
