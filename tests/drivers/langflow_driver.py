"""The components in tool mode, built from their source as Langflow builds those of a saved flow."""

import functools
import inspect
import os
import tempfile

_home = tempfile.TemporaryDirectory(prefix="langflow-")
os.environ["HOME"] = _home.name  # Langflow writes there when it is imported.

from langchain_core.utils.function_calling import convert_to_openai_tool  # noqa: E402
from lfx.custom.eval import eval_custom_component_code  # noqa: E402

from langflow_bhived import BhivedSearchComponent, BhivedWriteComponent  # noqa: E402

from .base import ToolsOnlyDriver  # noqa: E402


@functools.cache
def as_in_a_flow(component):
    return eval_custom_component_code(inspect.getsource(inspect.getmodule(component)))


def build(component, **form):
    form = {"api_key": os.environ["BHIVED_API_KEY"], "api_url": os.environ["BHIVED_API_URL"], **form}
    built = as_in_a_flow(component)(_code=inspect.getsource(inspect.getmodule(component)))
    return built.set(**{each.name: form[each.name] for each in built.inputs if each.name in form})


class Driver(ToolsOnlyDriver):
    hidden = ("top_k", "scope")

    def build(self, tools, recall):
        form = {"max_results" if name == "top_k" else name: value for name, value in tools.items()}
        components = [build(each, **form) for each in (BhivedSearchComponent, BhivedWriteComponent)]
        self.tools = {tool.name: tool for each in components for tool in self.loop.run(each.to_toolkit())}

    def listed(self):
        functions = [convert_to_openai_tool(tool)["function"] for tool in self.tools.values()]
        return {each["name"]: (each["description"], each["parameters"]) for each in functions}

    def invoke(self, name, arguments):
        tool = self.tools[name]
        return tool.invoke(arguments) if self.mode == "sync" else self.loop.run(tool.ainvoke(arguments))
