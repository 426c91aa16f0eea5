import json

from agent_framework import (
    Agent,
    AgentSession,
    BaseChatClient,
    ChatMiddlewareLayer,
    ChatResponse,
    ChatResponseUpdate,
    Content,
    FunctionInvocationLayer,
    InMemoryHistoryProvider,
    Message,
)

from agent_framework_bhived import BhivedContextProvider, bhived_tools

from .base import IMAGE, PNG, BaseDriver, Seen


def scripted_model(script):
    class Client(FunctionInvocationLayer, ChatMiddlewareLayer, BaseChatClient):
        def _inner_get_response(self, *, messages, stream, options, **_):
            flat = [(message.role, _text(content)) for message in messages for content in message.contents]
            listed = {tool.name: (tool.description, tool.parameters()) for tool in options.get("tools") or ()}
            calls = script.answer(Seen(flat, listed))
            contents = [Content.from_function_call(call.id, call.name, arguments=call.arguments) for call in calls]
            contents = contents or [Content.from_text("done")]

            async def whole():
                return ChatResponse(messages=[Message("assistant", contents)])

            async def updates():
                yield ChatResponseUpdate(role="assistant", contents=contents)

            return self._build_response_stream(updates()) if stream else whole()

    return Client()


def _text(content):
    return IMAGE if content.type == "data" else content.text or content.result or ""


class Driver(BaseDriver):
    def build(self, tools, recall):
        self.agent = Agent(
            scripted_model(self.script),
            tools=([] if tools is None else bhived_tools(**tools)) + [self.shell] * (recall is not None),
            context_providers=[InMemoryHistoryProvider()]
            + ([] if recall is None else [BhivedContextProvider(**recall)]),
        )
        self.session = self.agent.create_session()

    def message(self, text, image):
        return Message("user", [text] * bool(text) + [Content.from_data(PNG, "image/png")] * image)

    async def ask_async(self, message):
        await self.agent.run(message, session=self.session)

    async def ask_stream(self, message):
        async for _ in self.agent.run(message, session=self.session, stream=True):
            pass

    def history(self):
        return self.session.to_dict()["state"]["in_memory"]

    def save(self):
        return json.dumps(self.session.to_dict())

    def restore(self, saved):
        self.session = AgentSession.from_dict(json.loads(saved))
