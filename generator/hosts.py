"""The shape of `spec/hosts.yaml`, and what the templates for coding agents print."""

import json
import re
from typing import Any, Literal

from pydantic import Field

from .source import YamlFile
from .tools_file import Entry, Name, Text

_SUMMARY = "Shows a known fix when a command fails, and lets the agent search and save lessons."

# What the hook and the MCP server must both see: ours, and those of PostgreSQL, proxies, certificates and the model.
_VARIABLES = [
    *(f"BHIVED_{name}" for name in ("API_URL", "API_KEY", "UPSTREAM_URL", "UPSTREAM_KEY", "PRIVATE_URL", "OFF")),
    *(f"BHIVED_{name}" for name in ("LOCAL_ONLY", "PRIVATE_ONLY", "ON_FAILURE", "LEARN", "SHARE_LEARNED", "NOTICES")),
    *(f"BHIVED_{name}" for name in ("ALLOW_HTTP", "CA_FILE", "KEYWORDS_ONLY", "MODEL_DIR", "TIMEOUT", "DEBUG")),
    *("BHIVED_WARMUP_RETRIES", "BHIVED_HELPER_IDLE_SECONDS", "PGSERVICE", "PGSERVICEFILE", "PGOPTIONS"),
    *("PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGPASSWORD", "PGPASSFILE"),
    *("PGSSLMODE", "PGSSLROOTCERT", "PGSSLCERT", "PGSSLKEY", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *(case(f"{kind}_proxy") for kind in ("http", "https", "all", "no") for case in (str.lower, str.upper)),
    *("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT"),
]
# A colleague may have a project's hooks without our programs, and then they must do nothing.
_HOOK_COMMANDS = {
    "posix": "command -v {program} >/dev/null || exit 0; exec {program} {arguments}",
    "powershell": "try {{ & {program} {arguments} }} catch {{}}; exit 0",
    "bare": "{program} {arguments}",
}


class Files(Entry):
    """`${NAME:-path}` is the variable's value if it is set, as in a shell."""

    hooks: Text
    mcp: Text
    skills: Text


class Event(Entry):
    means: Literal["start", "restart", "prompt", "command", "success", "failure", "edit", "end"]
    """A `command` ended, well or not. A `success` is one whose exit code is 0 unless the input states another.

    At a `restart` the model loses what it was shown. A `start` is one too if its `source` says so.
    """
    takes_text: bool = True
    """If not, text for the model waits for the conversation's next event."""
    also: dict[str, Any] = Field(default_factory=dict)
    """What the reply must hold beside our text."""
    matcher: re.Pattern[str] | None = None
    """The tools, or the causes of a restart, that the hook is for."""
    earlier_matcher: Text | None = None
    """What setup used to write. Any other matcher is the user's own, and is kept."""
    since: int = 1
    """The revision of our hooks that added it. Setup adds a newer hook, and leaves out an older one that is gone."""


class EditInput(Entry):
    tools: re.Pattern[str] | None = None
    arguments: str = "tool_input"
    """The object that has the next four. It may hold a list of `edits`, each with its own removed and added text."""
    path: Text = "file_path"
    removed: Text = "old_string"
    added: Text = "new_string"
    whole: Text = "content"
    patch: list[Text] = Field(default_factory=list)
    """In the format of `apply_patch`."""


class Input(Entry):
    """Where things are in the JSON that a hook gets, once coding_agents/host_details.py has completed it.

    A dotted path also leads through JSON inside a string. Of a list of paths the first that has a value counts,
    except that `conversation` and `output` join theirs.
    """

    conversation: list[Text]
    subagent: list[Text] = Field(["agent_id"])
    foreign: list[Text] = Field(default_factory=list)
    """Fields that show another host to be running this one's hooks."""
    folder: list[Text] = Field(["cwd"])
    tool: Text = "tool_name"
    command: Text = "tool_input.command"
    output: list[Text]
    unfinished: list[Text] = Field(default_factory=list)
    """True if the command was interrupted or still runs."""
    unfinished_in_output: re.Pattern[str] | None = None
    job: list[Text] = Field(["job"])
    """Links the start of a command that runs on to its end, at which hosts do not name the command."""
    failed: list[Text] = Field(default_factory=list)
    failed_in_output: re.Pattern[str] | None = None
    exit_code: list[Text] = Field(default_factory=list)
    exit_code_in_output: re.Pattern[str] | None = None
    unknown_exit_code: list[Text] = Field(default_factory=list)
    edit: EditInput
    last_words: list[Text] = Field(["last_assistant_message"])
    added_to_prompt: re.Pattern[str] | None = None
    """The parts of a prompt that the user did not write."""
    added_to_output: re.Pattern[str] | None = None
    """The parts of the output that the command did not print."""


class Unattended(Entry):
    """For a host that refuses our tools when nobody is there to approve them."""

    step: Text
    """What to tell the user. `{setup}` is the command that connects this host."""
    permission: Text | None = None
    """What `--allow-tools` adds to `permissions.allow`, in the hooks' file."""
    server: dict[str, Any] = Field(default_factory=dict)
    """What it adds to the MCP server's entry."""


class HostEntry(Entry):
    title: Text
    programs: list[Text]
    folder: Text
    """The host counts as installed if this exists, or if one of its programs is on the PATH."""
    user: Files
    project: Files
    transcripts: list[Text] = Field(default_factory=list)
    """Patterns of their files, whose formats coding_agents/history/ knows."""
    refuses_comments: bool = False
    """Whether the host ignores a hooks file that has comments."""
    flat_hooks: bool = False
    """Whether an event lists hooks, in a file with a `version`. Otherwise it lists groups of hooks."""
    event_as_argument: bool = False
    """For a host whose input does not name the event."""
    hook: dict[str, Any]
    """The fields of each hook besides its type and command."""
    hook_on_windows: dict[str, Any] = Field(default_factory=dict)
    passes_variables: Literal["by_name", "in_one"] | None = None
    """For a host that hides variables unless they are named: in `env_vars`, or as `${NAME:-}` in a value of `env`."""
    unattended: Unattended | None = None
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
    notice: Literal["systemMessage", "progress"] | None = None
    """How a line reaches the person and not the model: as a key of the reply, or as a line of JSON before it."""
    own_tags: re.Pattern[str]
    """The tags in which the host speaks to its model. A lesson must not be able to close or open one."""
    escapes_tags: bool = False
    """Whether the host rewrites `<` and `>`, so that the fence needs square brackets."""


def coding_agent_values(file: YamlFile, texts: dict[str, str], version: str) -> dict[str, Any]:
    hosts = {name: _finished(name, host) for name, host in file.parsed_as(dict[Name, HostEntry]).items()}
    plugin = {"name": "bhived", "description": _SUMMARY, "version": version, "author": {"name": "bhived"}}
    listing = {"name": "bhived", "description": _SUMMARY, "source": "./bhived"}
    documents = {
        "marketplace": {"name": "bhived", "description": _SUMMARY, "owner": plugin["author"], "plugins": [listing]},
        "plugin": plugin,
        "hooks": {"hooks": _plugin_hooks(hosts["claude"])},
        "mcp": {"mcpServers": {"bhived": hosts["claude"]["server"]}},
    }
    return {
        "hosts": hosts,
        "host_tags": "|".join(host["own_tags"] for host in hosts.values()),
        "hook_commands": _HOOK_COMMANDS,
        "texts": texts,
        "plugin": {name: json.dumps(document, indent=2) for name, document in documents.items()},
    }


def _finished(name: str, host: HostEntry) -> dict[str, Any]:
    """The host as plain data, with the entries for its files. Setup adds only the hooks' commands and our folder."""
    data = host.model_dump(mode="json", exclude={"passes_variables"})
    in_one: dict[str, Any] = {"env": {"BHIVED_FROM_HOST": "\n".join(f"{each}=${{{each}:-}}" for each in _VARIABLES)}}
    passed = {"by_name": {"env_vars": _VARIABLES}, "in_one": in_one, None: {}}[host.passes_variables]
    hook = {"type": "command", "command": "", **host.hook, **(in_one if host.passes_variables == "in_one" else {})}
    return data | {
        "name": name,
        "hook": hook,
        "server": {"command": "bhived", "args": ["mcp"], **host.server, **passed},
    }


def _plugin_hooks(claude: dict[str, Any]) -> dict[str, Any]:
    hooks = [claude["hook"] | {"command": _HOOK_COMMANDS["posix"].format(program="bhived-hook", arguments="claude")}]
    matchers = {
        name: {"matcher": each["matcher"]} if each["matcher"] else {} for name, each in claude["events"].items()
    }
    return {name: [matcher | {"hooks": hooks}] for name, matcher in matchers.items()}
