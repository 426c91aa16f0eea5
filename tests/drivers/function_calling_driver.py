"""No framework: the loop that docs/integrations.md describes."""

import json

from bhived.function_calling import FunctionTools
from bhived.recall import Ledger, Recall, ToolResult

from .base import BaseDriver, Seen


class Driver(BaseDriver):
    def build(self, tools, recall):
        self.tools = None if tools is None else FunctionTools(**tools)
        self.recall = None if recall is None else Recall(**recall)
        definitions = self.tools.definitions("anthropic") if self.tools else []
        self.listed = {tool["name"]: (tool["description"], tool["input_schema"]) for tool in definitions}
        self.messages, self.ledger = [], Ledger()

    def ask_sync(self, message):
        self.messages.append(("user", message))
        self._add_block(message, [])
        while calls := self.script.answer(Seen(list(self.messages), self.listed)):
            results = [self._result(call) for call in calls]
            self.messages += [("tool", str(result.output)) for result in results]
            self._add_block(None, results)

    ask_async = ask_sync

    def _either(self, owner, name, *arguments, **options):
        if self.mode == "sync":
            return getattr(owner, name)(*arguments, **options)
        return self.loop.run(getattr(owner, f"a{name}")(*arguments, **options))

    def _add_block(self, message, results):
        options = {"tool_names": self.listed, "results": results, "ledger": self.ledger}
        if block := self.recall and self._either(self.recall, "block_for", message, **options):
            self.messages.append(("user", block))

    def _result(self, call):
        if call.name != "shell":
            arguments = json.dumps(call.arguments) if self.mode == "sync" else call.arguments
            return ToolResult(self._either(self.tools, "run", call.name, arguments), tool=call.name)
        try:
            return ToolResult(self.shell(**call.arguments), **call.arguments)
        except OSError as error:
            return ToolResult(error, **call.arguments)

    def history(self):
        return self.messages

    def save(self):
        return json.dumps([self.messages, self.ledger.entries])

    def restore(self, saved):
        messages, entries = json.loads(saved)
        self.messages, self.ledger = list(map(tuple, messages)), Ledger(entries)
