"""Loading the model, in a fresh process each time, because the libraries read their settings at import."""

import os
import socket
import subprocess
import sys

import pytest

from bhived_server.search.model_files import TOKENIZER, WEIGHTS, model_folder

SEARCH = """
import sys
from bhived_server.search import load_embedder
if embedder := load_embedder():
    assert embedder.embed_lesson("Pool timeout", "Raise the size.")
print(*sys.modules)
"""


@pytest.fixture
def search():
    """Gives the modules imported and the warnings. The hub is a loopback port that refuses connections."""
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        offline = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}", "no_proxy": "127.0.0.1"}

        def run(**settings):
            env = os.environ | offline | {name: str(value) for name, value in settings.items()}
            done = subprocess.run([sys.executable, "-c", SEARCH], env=env, capture_output=True, text=True, timeout=20)
            assert done.returncode == 0, done.stderr
            return set(done.stdout.split()), done.stderr.splitlines()

        yield run


def test_a_cached_model_needs_no_network(search):
    model_folder()
    modules, warnings = search()
    assert warnings == []
    assert "onnxruntime" in modules
    assert "huggingface_hub.file_download" not in modules


def test_offline_it_says_so_once(search, tmp_path):
    modules, [warning] = search(HF_HUB_CACHE=tmp_path, BHIVED_MODEL_DIR="")
    assert "keyword only" in warning
    assert "BHIVED_MODEL_DIR" in warning
    assert not modules & {"numpy", "onnxruntime", "tokenizers"}


def test_a_folder_stands_in_for_the_hub(search, tmp_path):
    modules, warnings = search(HF_HUB_CACHE=tmp_path, BHIVED_MODEL_DIR=model_folder())
    assert warnings == []
    assert "onnxruntime" in modules


def test_a_folder_that_lacks_a_file_names_it(search, tmp_path):
    (tmp_path / TOKENIZER).touch()
    _, [warning] = search(BHIVED_MODEL_DIR=tmp_path)
    assert f"({tmp_path}) lacks {WEIGHTS}" in warning


def test_a_damaged_file_is_named(search, tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in TOKENIZER, WEIGHTS:
        (tmp_path / name).write_text("not a model")
    _, [warning] = search(BHIVED_MODEL_DIR=tmp_path)
    assert WEIGHTS in warning
