from agent_framework import (
    Agent,
    BaseChatClient,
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
    class Client(FunctionInvocationLayer, BaseChatClient):
        def _inner_get_response(self, *, messages, stream, options, **_):
            flat = [(message.role, _text(content)) for message in messages for content in message.contents]
            listed = {tool.name: (tool.description, tool.parameters()) for tool in options.get("tools") or ()}
            call = script.answer(Seen(flat, listed))
            content = Content.from_text("done")
            if call:
                content = Content.from_function_call(call.id, call.name, arguments=call.arguments)

            async def whole():
                return ChatResponse(messages=[Message("assistant", [content])])

            async def updates():
                yield ChatResponseUpdate(role="assistant", contents=[content])

            return self._build_response_stream(updates()) if stream else whole()

    return Client()


def _text(content):
    return IMAGE if content.type == "data" else content.text or content.result or ""


class Driver(BaseDriver):
    def build(self, tools, recall):
        self.agent = Agent(
            scripted_model(self.script),
            tools=[] if tools is None else bhived_tools(**tools),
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
        return self.session.to_dict()
