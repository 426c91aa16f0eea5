from contextlib import AsyncExitStack

from nat.builder.workflow_builder import WorkflowBuilder
from nat.data_models.config import Config
from nat.plugin_api import (
    FunctionBaseConfig,
    FunctionInfo,
    LLMBaseConfig,
    LLMFrameworkEnum,
    LLMProviderInfo,
    register_function,
    register_llm_client,
    register_llm_provider,
)
from nat.runtime.loader import PluginTypes, discover_and_register_plugins
from nat.runtime.session import SessionManager
from nat.utils.data_models.schema_validator import validate_schema

from .base import BaseDriver
from .langchain_model import ScriptedChatModel

MODELS = {}


class ScriptedConfig(LLMBaseConfig, name="scripted"):
    key: int


@register_llm_provider(config_type=ScriptedConfig)
async def _provider(config, builder):
    yield LLMProviderInfo(config=config, description="Scripted")


@register_llm_client(config_type=ScriptedConfig, wrapper_type=LLMFrameworkEnum.LANGCHAIN)
async def _client(config, builder):
    yield MODELS[config.key]


class ShellConfig(FunctionBaseConfig, name="shell"):
    pass


@register_function(config_type=ShellConfig)
async def _shell(config, builder):
    async def shell(command: str) -> str:
        return BaseDriver.shell(command)

    yield FunctionInfo.from_fn(shell, description="Runs a command.")


discover_and_register_plugins(PluginTypes.ALL)


class Driver(BaseDriver):
    prefix = "bhived__"
    recall_mark = "Relevant context from memory:"
    recall_role = "system"  # The toolkit's wrapper decides that.

    def build(self, tools, recall):
        MODELS[id(self)] = ScriptedChatModel(script=self.script)
        agent = {"_type": "tool_calling_agent", "llm_name": "llm", "tool_names": ["clock"]}
        config = {
            "llms": {"llm": {"_type": "scripted", "key": id(self)}},
            "functions": {"clock": {"_type": "current_datetime"}},
            "workflow": agent,
        }
        if tools is not None:
            config["function_groups"] = {"bhived": {"_type": "bhived", **tools}}
            agent["tool_names"] = ["bhived"]
        if recall is not None:
            settings = dict(recall)
            own = {name: settings.pop(name) for name in ("on_failure", "learn") if name in settings}
            shared = {name: settings[name] for name in ("api_key", "project") if name in settings}
            config["middleware"] = {"fixes": {"_type": "bhived", **own, **shared}}
            config["functions"] |= {"inner": agent, "shell": {"_type": "shell", "middleware": ["fixes"]}}
            agent["tool_names"].append("shell")
            config["workflow"] = {
                "_type": "auto_memory_agent",
                "description": "Recalls first",
                "inner_agent_name": "inner",
                "memory_name": "lessons",
                "llm_name": "llm",
                "search_params": {"top_k": settings.pop("top_k", 3)},
            }
            config["memory"] = {"lessons": {"_type": "bhived", **settings}}
        self._stack = AsyncExitStack()
        self.loop.run(self._start(validate_schema(config, Config)))

    async def _start(self, config):
        builder = await self._stack.enter_async_context(WorkflowBuilder.from_config(config))
        self._sessions = await SessionManager.create(config=config, shared_builder=builder)

    async def ask_async(self, message):
        async with self._sessions.session(user_id="user-7") as session, session.run(message) as runner:
            assert await runner.result(to_type=str) == "done"

    def history(self):
        return None  # The toolkit keeps none.

    def close(self):
        self.loop.run(self._stack.aclose())
        del MODELS[id(self)]
        super().close()
