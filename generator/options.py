"""Reads the fields of an options dataclass from its source, so that templates can spell them out as keywords.

The source is parsed, not imported: importing it would need the frameworks, and the output of an earlier generation.
"""

import ast
import builtins
from dataclasses import dataclass, field
from importlib.util import resolve_name
from itertools import pairwise
from pathlib import Path

from .filters import documented
from .source import SpecError

_SOURCES = Path(__file__).parent.parent / "integrations"


@dataclass
class Options:
    declarations: dict[str, str] = field(default_factory=dict)
    """Such as `read_only: bool = False`, by name."""
    explanations: dict[str, str] = field(default_factory=dict)
    imports: dict[str, str] = field(default_factory=dict)
    """The module of each name that the declarations use."""

    def parameters(self, *positional: str) -> str:
        keywords = [each for name, each in self.declarations.items() if name not in positional]
        return ", ".join([*(self.declarations[name] for name in positional), "*", *keywords]) + ","

    @property
    def arguments(self) -> str:
        return "".join(f"{name}={name}, " for name in self.declarations)

    def documented(self, summary: str) -> str:
        return documented(summary, self.explanations)


def read_options(module: str, class_name: str) -> Options:
    options = Options()
    _collect(module, class_name, options)
    if not options.declarations:
        raise SpecError(f"integrations/ has no dataclass {module}.{class_name}")
    options.imports[class_name] = module
    return options


def _collect(module: str, class_name: str, options: Options) -> None:
    """Follows imports to the class, and adds the fields of its bases and then its own."""
    folder = _SOURCES.joinpath(*module.split("."))
    package = module if folder.is_dir() else module.rpartition(".")[0]
    path = folder / "__init__.py" if folder.is_dir() else folder.with_suffix(".py")
    statements = ast.parse(path.read_bytes()).body if path.exists() else []
    imported = {
        alias.name: resolve_name("." * each.level + (each.module or ""), package)
        for each in statements
        if isinstance(each, ast.ImportFrom)
        for alias in each.names
    }
    if class_name in imported:
        _collect(imported[class_name], class_name, options)
    for node in statements:
        if isinstance(node, ast.ClassDef) and node.name == class_name:
            for base in node.bases:
                _collect(module, ast.unparse(base).partition("[")[0], options)
            for name in _add_fields(node, options):
                if not hasattr(builtins, name):  # A name from a private module is exported by its package.
                    options.imports[name] = imported.get(name, module).partition("._")[0]


def _add_fields(node: ast.ClassDef, options: Options) -> list[str]:
    """Returns the names that the fields' types and defaults use."""
    used = []
    for statement, following in pairwise([*node.body, None]):
        if not isinstance(statement, ast.AnnAssign) or statement.value is None or "ClassVar" in ast.dump(statement):
            continue
        if isinstance(statement.value, ast.Call):  # field(default=..., repr=False)
            statement.value = next(each.value for each in statement.value.keywords if each.arg == "default")
        name = ast.unparse(statement.target)
        options.declarations[name] = ast.unparse(statement)
        used += [each.id for each in ast.walk(statement) if isinstance(each, ast.Name) and each.id != name]
        if isinstance(following, ast.Expr):
            options.explanations[name] = ast.literal_eval(following.value)
    return used
