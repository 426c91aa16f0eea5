from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.llms import ChatMessage, ImageBlock, TextBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.memory import Memory

from llama_index_bhived import BhivedRecall, bhived_tools

from .base import IMAGE, PNG, BaseDriver, Seen


def scripted_model(script, tools=()):
    functions = [tool.metadata.to_openai_tool()["function"] for tool in tools]

    def answer(messages, **_):
        flat = [(message.role.value, _text(block)) for message in messages for block in message.blocks]
        if call := script.answer(Seen(flat, {f["name"]: (f["description"], f["parameters"]) for f in functions})):
            block = ToolCallBlock(tool_call_id=call.id, tool_name=call.name, tool_kwargs=call.arguments)
            return ChatMessage(role="assistant", blocks=[block])
        return ChatMessage(role="assistant", content="done")

    return MockFunctionCallingLLM(response_generator=answer, is_chat_model=True)


def _text(block):
    return IMAGE if isinstance(block, ImageBlock) else getattr(block, "text", "")


class Driver(BaseDriver):
    def build(self, tools, recall):
        tools = [] if tools is None else bhived_tools(**tools)
        self.agent = FunctionAgent(llm=scripted_model(self.script, tools), tools=tools, streaming=self.mode == "stream")
        self.memory = Memory.from_defaults() if recall is None else BhivedRecall(**recall).memory()

    def message(self, text, image):
        return ChatMessage(role="user", blocks=[TextBlock(text=text)] * bool(text) + [ImageBlock(image=PNG)] * image)

    async def ask_async(self, message):
        await self.agent.run(message, memory=self.memory)

    ask_stream = ask_async

    def history(self):
        return self.loop.run(self.memory.aget_all())
