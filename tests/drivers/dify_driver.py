"""The packed plugin, unpacked into a fresh Python 3.12 environment and driven as Dify's daemon drives it."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
import uuid
import zipfile
from pathlib import Path

from ruamel.yaml import YAML

from generator.dify_package import pack
from support import ROOT, UV

from .base import ToolsOnlyDriver


class Plugin:
    def __init__(self):
        scratch = Path(tempfile.mkdtemp(prefix="dify-"))
        atexit.register(shutil.rmtree, scratch)
        self.folder, python = scratch / "plugin", scratch / "env/bin/python"
        pack(scratch / "bhived.difypkg")
        zipfile.ZipFile(scratch / "bhived.difypkg").extractall(self.folder)
        subprocess.run([UV, "venv", "-q", "-p", "3.12", scratch / "env"], check=True)
        pins = ROOT / "requirements/newest.txt"
        subprocess.run(
            [UV, "pip", "install", "-q", "-p", python, "-r", self.folder / "requirements.txt", "-c", pins], check=True
        )

        # The host's own settings, none of which the plugin may use.
        (scratch / ".bhived").mkdir()
        (scratch / ".bhived/config.json").write_text("not JSON")
        hosts = {
            "HOME": str(scratch),
            "BHIVED_API_KEY": "the-hosts-key",
            "BHIVED_ALLOW_HTTP": "1",
            "BHIVED_PRIVATE_ONLY": "1",
        }
        self._process = subprocess.Popen(
            [python, "-m", "main"],
            cwd=self.folder,
            env={"PATH": os.environ["PATH"], "INSTALL_METHOD": "local", **hosts},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        atexit.register(self._process.kill)  # When its input closes, it spins.

    def send(self, action, credentials, **data):
        session = uuid.uuid4().hex
        data |= {
            "type": "tool",
            "action": action,
            "user_id": "user-7",
            "provider": "bhived",
            "credentials": credentials,
        }
        print(
            json.dumps({"session_id": session, "event": "request", "data": data}), file=self._process.stdin, flush=True
        )
        return session

    def collect(self, *sessions):
        replies, unfinished = {session: [] for session in sessions}, set(sessions)
        for line in self._process.stdout:
            event = json.loads(line) if line.strip() else {}
            if event.get("event") == "session" and event["data"]["type"] == "end":
                unfinished.remove(event["session_id"])
                if not unfinished:
                    return list(replies.values())
            elif event.get("event") == "session":
                replies[event["session_id"]].append(event["data"])
        raise AssertionError("the plugin exited")

    def invoke(self, tool, credentials, parameters):
        """The tool's text and its variables."""
        (replies,) = self.collect(self.send("invoke_tool", credentials, tool=tool, tool_parameters=parameters))
        assert {reply["type"] for reply in replies} == {"stream"}, replies
        messages = [reply["data"]["message"] for reply in replies]
        (text,) = [message["text"] for message in messages if "text" in message]
        variables = {each["variable_name"]: each["variable_value"] for each in messages if "variable_name" in each}
        assert variables.keys() == self.described(tool)["output_schema"]["properties"].keys()
        return text, variables

    @functools.cache  # noqa: B019
    def described(self, tool):
        return YAML(typ="safe").load(self.folder / f"tools/{tool}.yaml")


plugin = functools.cache(Plugin)


class Driver(ToolsOnlyDriver):
    def build(self, tools, recall):
        self.credentials = {"api_key": os.environ["BHIVED_API_KEY"], "api_url": os.environ["BHIVED_API_URL"], **tools}

    def listed(self):
        described = [plugin().described(path.stem) for path in plugin().folder.glob("tools/*.yaml")]
        return {tool["identity"]["name"]: (tool["description"]["llm"], _schema(tool)) for tool in described}

    def invoke(self, name, arguments):
        return plugin().invoke(name, self.credentials, arguments)[0]


def _schema(tool):
    fields = {
        each["name"]: {"type": each["type"], "description": each["llm_description"]}
        for each in tool["parameters"]
        if "llm_description" in each
    }
    return {"properties": fields}
