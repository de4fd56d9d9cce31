"""From a model's name to its files: a local folder, or a snapshot from the Hugging Face hub."""

import hashlib
import os
from contextlib import nullcontext
from pathlib import Path

from comboqa.errors import ComboQAError, DownloadError
from comboqa.progress import waiting

_DESCRIPTIONS = ["*.json", "*.txt", "*.model", "*.jinja"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*", "runs/*"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


def local_revision(name: str) -> str | None:
    """What identifies the copy of a model that is already on this machine. Never asks the network."""
    folder = Path(name)
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise ComboQAError(f"The folder {name} holds no config.json. Give a Hugging Face model folder.")
        files = sorted(path for path in folder.iterdir() if path.is_file())
        stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        return hashlib.sha256(repr((folder.resolve(), stamps)).encode()).hexdigest()[:40]
    _disable_telemetry()
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:
        raise _unknown(name) from None
    return Path(config).parent.name if isinstance(config, str) else None


def fetch(name: str) -> Path:
    """The folder that holds the model, downloaded if need be."""
    if Path(name).is_dir():
        return Path(name)
    # Pinning the revision that is here lets a complete download be found without the network.
    revision = local_revision(name)
    for weights in _WEIGHTS:
        with nullcontext() if revision else waiting(f"Downloading {name} (once)"):
            folder = _download(name, revision, [*_DESCRIPTIONS, weights])
        if any(folder.glob(weights)):
            return folder
    raise ComboQAError(f"The model {name} has no PyTorch weights. Give a Hugging Face transformers model.")


def _download(name: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HfHubHTTPError
    from huggingface_hub.utils.tqdm import tqdm

    class Hidden(tqdm):
        """The hub's bars would overwrite ours."""

        def __init__(self, *args: object, **options: object) -> None:
            super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]

    try:
        return Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=patterns,
                ignore_patterns=_OTHER_RUNTIMES,
                tqdm_class=Hidden,
            )
        )
    except Exception as error:
        refusals = (cause for cause in (error, error.__cause__) if isinstance(cause, HfHubHTTPError))
        if any(refusal.response.status_code in (401, 403, 404) for refusal in refusals):
            raise _unknown(name) from error
        cause = (
            error.strerror if isinstance(error, OSError) and error.strerror else "no connection to the hub"
        )
        raise DownloadError(
            f"Could not download the model {name} ({cause}). It is needed once: "
            "try again when that is mended, or give a folder that holds the model."
        ) from error


def _unknown(name: str) -> ComboQAError:
    return ComboQAError(
        f"Unknown model {name!r}: it is neither a folder nor a model that you can read on the Hugging Face "
        "hub. Check the spelling, and set HF_TOKEN if it is private."
    )


def _disable_telemetry() -> None:
    # The hub's client reads this when it is first imported.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
