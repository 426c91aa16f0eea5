"""Renders `bhived_api` with openapi-python-client, from that program's own templates and our patches to them."""

import shutil
import tempfile
from importlib.metadata import distribution
from pathlib import Path

from .programs import run_module
from .source import YamlFile

_STOCK_TEMPLATES = Path(str(distribution("openapi-python-client").locate_file("openapi_python_client/templates")))


def render_low_level_client(root: Path, out: Path) -> None:
    ours = root / "templates/client"
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(ours, scratch, dirs_exist_ok=True)
        _write_patched(YamlFile(ours / "patches.yaml"), Path(scratch))
        run_module(
            "spec/openapi.yaml: openapi-python-client refused it",
            *("openapi_python_client", "generate", "--fail-on-warning", "--meta=none"),
            f"--path={root / 'spec/openapi.yaml'}",
            f"--config={ours / 'config.yaml'}",
            f"--custom-template-path={scratch}",
            f"--output-path={out}",
        )
    shutil.copytree(ours / "package", out, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))


def _write_patched(patches: YamlFile, folder: Path) -> None:
    for name, replacements in patches.data.items():
        text = (_STOCK_TEMPLATES / name).read_text(encoding="utf-8")
        for old, new in replacements.items():
            if old not in text:
                raise patches.mistake((name, old), "openapi-python-client's template does not have this text")
            text = text.replace(old, new)
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
