import io
import json
import pickle

from PIL import Image
from smolagents import ChatMessage, ChatMessageStreamDelta, Model, ToolCallingAgent, tool
from smolagents.models import ChatMessageToolCallFunction, ChatMessageToolCallStreamDelta, get_tool_json_schema

from smolagents_bhived import BhivedRecall, bhived_tools

from .base import IMAGE, PNG, BaseDriver, Call, Seen

_ROLES = {"tool-call": "assistant", "tool-response": "tool"}


def flattened(messages):
    """Without smolagents' labels. It repeats a task's images as each step's observation, in a message without text."""
    for message in messages:
        texts = [part.get("text", IMAGE) for part in message.content]
        role = "tool" if set(texts) == {IMAGE} else _ROLES.get(message.role.value, message.role.value)
        yield from ((role, text.removeprefix("New task:\n").removeprefix("Observation:\n")) for text in texts)


def scripted_model(script):
    def next_calls(messages, tools):
        functions = [get_tool_json_schema(each)["function"] for each in tools if each.name != "final_answer"]
        seen = Seen(list(flattened(messages)), {f["name"]: (f["description"], f["parameters"]) for f in functions})
        return script.answer(seen) or [Call("final_answer", {"answer": "done"}, "last")]

    class Scripted(Model):
        def generate(self, messages, tools_to_call_from, **_):
            calls = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                for call in next_calls(messages, tools_to_call_from)
            ]
            return ChatMessage("assistant", tool_calls=calls)

        def generate_stream(self, messages, tools_to_call_from, **_):
            for index, call in enumerate(next_calls(messages, tools_to_call_from)):
                function = ChatMessageToolCallFunction(json.dumps(call.arguments), call.name)
                delta = ChatMessageToolCallStreamDelta(index, call.id, "function", function)
                yield ChatMessageStreamDelta(tool_calls=[delta])

    return Scripted()


@tool
def shell(command: str) -> str:
    """Runs a command.

    Args:
        command: The command.
    """
    return BaseDriver.shell(command)


class Driver(BaseDriver):
    def build(self, tools, recall):
        offered = ([] if tools is None else bhived_tools(**tools)) + [shell] * (recall is not None)
        model, streams = scripted_model(self.script), self.mode == "stream"
        self.agent = ToolCallingAgent(offered, model, stream_outputs=streams, verbosity_level=-1)
        if recall is not None:
            BhivedRecall(**recall).attach(self.agent)

    def message(self, text, image):
        return {"task": text, "images": [Image.open(io.BytesIO(PNG))] if image else None, "reset": False}

    def ask_sync(self, message):
        self.agent.run(**message)

    def ask_stream(self, message):
        list(self.agent.run(**message, stream=True))

    def history(self):
        return [step.to_messages() for step in self.agent.memory.steps]

    def save(self):
        return pickle.dumps(self.agent.memory.steps)

    def restore(self, saved):
        self.agent.memory.steps = pickle.loads(saved)
