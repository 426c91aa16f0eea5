from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.llms import ChatMessage, ImageBlock, TextBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.memory import Memory
from llama_index.core.tools import FunctionTool

from llama_index_bhived import BhivedRecall, bhived_tools

from .base import IMAGE, PNG, BaseDriver, Seen


def scripted_model(script, tools=()):
    functions = [tool.metadata.to_openai_tool()["function"] for tool in tools]

    def answer(messages, **_):
        flat = [(message.role.value, _text(block)) for message in messages for block in message.blocks]
        if calls := script.answer(Seen(flat, {f["name"]: (f["description"], f["parameters"]) for f in functions})):
            blocks = [ToolCallBlock(tool_call_id=c.id, tool_name=c.name, tool_kwargs=c.arguments) for c in calls]
            return ChatMessage(role="assistant", blocks=blocks)
        return ChatMessage(role="assistant", content="done")

    return MockFunctionCallingLLM(response_generator=answer, is_chat_model=True)


def _text(block):
    return IMAGE if isinstance(block, ImageBlock) else getattr(block, "text", "")


class Driver(BaseDriver):
    store = None

    def build(self, tools, recall):
        tools = [] if tools is None else bhived_tools(**tools)
        tools += [] if recall is None else [FunctionTool.from_defaults(self.shell)]
        self.agent = FunctionAgent(llm=scripted_model(self.script, tools), tools=tools, streaming=self.mode == "stream")
        memory = Memory.from_defaults if recall is None else BhivedRecall(**recall).memory
        self.memory = memory(session_id="1", chat_store=self.store)
        self.store = self.memory.sql_store

    def save(self):
        """The chat store is a database."""

    def restore(self, saved):
        pass

    def message(self, text, image):
        return ChatMessage(role="user", blocks=[TextBlock(text=text)] * bool(text) + [ImageBlock(image=PNG)] * image)

    async def ask_async(self, message):
        await self.agent.run(message, memory=self.memory)

    ask_stream = ask_async

    def history(self):
        return self.loop.run(self.memory.aget_all())
