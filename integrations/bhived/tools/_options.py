"""The options of the tools, the same in every framework."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from bhived._client.operations import Approver
from bhived._client.options import BhivedClients, ConnectionOptions
from bhived._core.arguments import check_search_options
from bhived._core.errors import InvalidArgumentError
from bhived_spec import Scope

from ._definition import ToolDefinition
from ._runner import Tool


@dataclass(kw_only=True, eq=False, repr=False)
class ToolOptions(ConnectionOptions):
    """The keywords that every framework's tools take."""

    read_only: bool = False
    """Leaves out the tools that change anything."""
    extra_tools: Collection[str] = ()
    """Adds tools that are off by default: `inspect` reads a lesson in full, and `feedback` votes on one."""
    scope: Scope | None = None
    """The widest scope that the model may search."""
    approve: Approver | None = None
    """Sees each outgoing lesson, and stops it by returning False. It may be async."""
    private_only: bool = False
    """Refuses to write unless the service confirms that the lesson stays private."""

    def __post_init__(self) -> None:
        check_search_options(scope=self.scope)

    def bind(self, definitions: Iterable[ToolDefinition], kind: type[BhivedClients] = BhivedClients) -> list[Tool]:
        """The tools that these options ask for, on one connection."""
        clients = self.connect(kind, self.approve, self.private_only)
        return [Tool(each, clients, self.scope) for each in self.chosen(definitions, clients.config.is_self_hosted)]

    def chosen(self, definitions: Iterable[ToolDefinition], own_hive: bool) -> list[ToolDefinition]:
        """Those of the definitions that these options ask for."""
        by_key = {each.key: each for each in definitions}
        names = [self.extra_tools] if isinstance(self.extra_tools, str) else self.extra_tools or ()
        extras = {name.removeprefix("bhived_") for name in names}
        if unknown := sorted(extras - by_key.keys()):
            raise InvalidArgumentError(f"there is no tool named {unknown[0]!r}; there are: {', '.join(by_key)}")
        offered = ("always", "with_own_hive") if own_hive else ("always",)
        wanted = [each for key, each in by_key.items() if each.offered in offered or key in extras]
        return [each for each in wanted if not (each.writes and self.read_only)]
