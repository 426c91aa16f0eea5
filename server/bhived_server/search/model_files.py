"""Where the model's files are: in a folder that the user names, or in the Hugging Face cache."""

import os
from pathlib import Path

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
WEIGHTS = "onnx/model_quantized.onnx"
PATIENCE_SECONDS = 3


def model_folder() -> Path:
    """A folder that holds both files. The network is used only when the cache lacks them."""
    if chosen := os.environ.get("BHIVED_MODEL_DIR"):
        folder = Path(chosen).expanduser()
        if missing := _missing(folder):
            raise FileNotFoundError(f"BHIVED_MODEL_DIR ({folder}) lacks {' and '.join(missing)}")
        return folder

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's documented layout. Asking the library would import its HTTP stack at every start.
    folder = Path(HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}", "snapshots", REVISION)
    for name in _missing(folder):
        try:
            _download(name)
        except Exception as error:  # Which errors depends on the HTTP library under the hub's client.
            raise OSError(
                f"downloading {REPOSITORY} failed ({error}). "
                f"Without a network, set BHIVED_MODEL_DIR to a folder with its {TOKENIZER} and {WEIGHTS}"
            ) from error
    return folder


def _missing(folder: Path) -> list[str]:
    return [name for name in (TOKENIZER, WEIGHTS) if not (folder / name).is_file()]


def _download(name: str) -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # Offline, this fails at once, where the download would go through minutes of retries.
    url = hf_hub_url(REPOSITORY, name, revision=REVISION)
    get_hf_file_metadata(url, token=False, timeout=PATIENCE_SECONDS)
    hf_hub_download(REPOSITORY, name, revision=REVISION, token=False)
