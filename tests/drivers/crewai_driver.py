import os
import re
import tempfile

_storage = tempfile.TemporaryDirectory(prefix="crewai-")
os.environ |= {"CREWAI_STORAGE_DIR": _storage.name, "HOME": _storage.name}  # CrewAI reads these when it is imported.

from crewai import LLM, Agent  # noqa: E402
from crewai.tools import tool  # noqa: E402

from crewai_bhived import BhivedRecall, bhived_tools  # noqa: E402

from .base import BaseDriver, Seen  # noqa: E402
from .openai_api import openai_api  # noqa: E402

_AROUND_A_TASK = re.compile(r"\A\s*Current Task: |\n\nProvide your complete response:")


def scripted_model(script, **options):
    api = openai_api()
    return LLM(model=api.model_for(script), provider="openai", base_url=api.url, api_key="unused", **options)


def engineer(llm, tools=(), **options):
    return Agent(role="Engineer", goal="Fix it", backstory="You fix things.", llm=llm, tools=list(tools), **options)


class Driver(BaseDriver):
    def build(self, tools, recall):
        llm = scripted_model(self.script, stream=self.mode == "stream")
        offered = [] if tools is None else bhived_tools(**tools)
        if recall is not None:
            llm = BhivedRecall(**recall).wrap(llm)
            offered.append(tool("shell")(self.shell))
        self.agent, self.messages = engineer(llm, offered), []

    def turn(self, *arguments, **options):
        """Without the words that CrewAI puts around a message, which the suite takes for the user's."""
        return [
            Seen([(role, _AROUND_A_TASK.sub("", text)) for role, text in seen.messages], seen.tools)
            for seen in super().turn(*arguments, **options)
        ]

    def message(self, text, image):
        return [*self.messages, {"role": "user", "content": text}]

    def ask_sync(self, messages):
        self._keep(self.agent.kickoff(messages))

    ask_stream = ask_sync

    async def ask_async(self, messages):
        self._keep(await self.agent.kickoff_async(messages))

    def _keep(self, output):
        self.messages = [message for message in output.messages if message["role"] != "system"]

    def history(self):
        return self.messages
