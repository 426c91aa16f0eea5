"""Reads the fields of an options dataclass from its source, so that templates can spell them out as keywords.

The source is parsed, not imported: importing it would need the frameworks, and the output of an earlier generation.
"""

import ast
import builtins
from dataclasses import dataclass, field
from importlib.util import resolve_name
from itertools import pairwise
from pathlib import Path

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
        return "\n".join(
            [summary, "", "Args:", *(f"    {name}: {text}" for name, text in self.explanations.items()), ""]
        )


def read_options(module: str, class_name: str) -> Options:
    options = Options()
    _collect(module, class_name, options)
    if not options.declarations:
        raise SpecError(f"integrations/ has no dataclass {module}.{class_name}")
    options.imports[class_name] = module
    return options


def _collect(module: str, class_name: str, options: Options) -> None:
    """Follows imports to the class, and adds the fields of its bases and then its own."""
    path = _SOURCES.joinpath(*module.split("."))
    package, path = (
        (module, path / "__init__.py") if path.is_dir() else (module.rpartition(".")[0], path.with_suffix(".py"))
    )
    statements = ast.parse(path.read_bytes()).body if path.exists() else []
    imported = {
        alias.name: resolve_name("." * each.level + (each.module or ""), package)
        for each in statements
        if isinstance(each, ast.ImportFrom)
        for alias in each.names
    }
    if class_name in imported:
        return _collect(imported[class_name], class_name, options)
    for node in statements:
        if isinstance(node, ast.ClassDef) and node.name == class_name:
            for base in node.bases:
                _collect(module, ast.unparse(base).partition("[")[0], options)
            for name in _add_fields(node, options):
                if not hasattr(builtins, name):  # A name from a private module is exported by its package.
                    options.imports[name] = imported.get(name, module).partition("._")[0]
    return None


def _add_fields(node: ast.ClassDef, options: Options) -> list[str]:
    """Returns the names that the fields' types and defaults use."""
    used = []
    for statement, following in pairwise([*node.body, None]):
        match statement:
            case ast.AnnAssign(ast.Name(name), annotation, default) if default and "ClassVar" not in ast.dump(
                annotation
            ):
                if isinstance(default, ast.Call):  # field(default=..., repr=False)
                    default = next(each.value for each in default.keywords if each.arg == "default")
                options.declarations[name] = f"{name}: {ast.unparse(annotation)} = {ast.unparse(default)}"
                used += [
                    each.id for part in (annotation, default) for each in ast.walk(part) if isinstance(each, ast.Name)
                ]
                if isinstance(following, ast.Expr):
                    options.explanations[name] = " ".join(ast.literal_eval(following.value).split())
    return used
