from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver

from langchain_bhived import BhivedMiddleware, BhivedToolkit

from .base import BaseDriver
from .langchain_model import ScriptedChatModel

THREAD = {"configurable": {"thread_id": "1"}}


def scripted_model(script):
    return ScriptedChatModel(script=script)


class Driver(BaseDriver):
    checkpointer = None

    def build(self, tools, recall):
        self.checkpointer = self.checkpointer or InMemorySaver()
        self.agent = create_agent(
            scripted_model(self.script),
            tools=([] if tools is None else BhivedToolkit(**tools).get_tools()) + [self.shell] * (recall is not None),
            middleware=[] if recall is None else [BhivedMiddleware(**recall), ToolRetryMiddleware(max_retries=0)],
            checkpointer=self.checkpointer,
        )

    def message(self, text, image):
        picture = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
        return {
            "messages": [HumanMessage([{"type": "text", "text": text}] * bool(text) + [picture] if image else text)]
        }

    def ask_sync(self, message):
        self.agent.invoke(message, THREAD)

    async def ask_async(self, message):
        await self.agent.ainvoke(message, THREAD)

    def ask_stream(self, message):
        list(self.agent.stream(message, THREAD, stream_mode="messages"))

    def history(self):
        return self.agent.get_state(THREAD).values["messages"]

    def save(self):
        """The checkpointer holds serialised state already."""

    def restore(self, saved):
        pass
