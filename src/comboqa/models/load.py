"""Load a model by name or folder: int8 on the CPU, float on a GPU when there is one."""

import ctypes
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

from comboqa.errors import ComboQAError
from comboqa.models import hub
from comboqa.models.converted import Task, converted_folder
from comboqa.models.encoders import CrossEncoder, Network, SpanExtractor, TextEmbedder
from comboqa.models.kinds import Embedder, EncoderDecoder, Extractor, PairScorer
from comboqa.models.onnx_encoder import OnnxEncoder
from comboqa.models.onnx_t5 import OnnxT5


@cache
def gpu() -> str | None:
    """The torch device to run on, if any. COMBOQA_DEVICE names one, or says `cpu`."""
    if device := os.environ.get("COMBOQA_DEVICE"):
        return None if device == "cpu" else device
    try:
        # Importing torch takes seconds, so first see whether there is a driver at all.
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    import torch

    return "cuda" if torch.cuda.is_available() else None


def load_embedder(name: str) -> Embedder:
    return TextEmbedder(*_encoder(name, "embedding"), name)


def load_cross_encoder(name: str) -> PairScorer:
    return CrossEncoder(*_encoder(name, "classification"))


def load_extractor(name: str) -> Extractor:
    return SpanExtractor(*_encoder(name, "extraction"))


def load_encoder_decoder(name: str) -> tuple[EncoderDecoder, Path]:
    """The network, and the folder with its tokenizer and descriptions."""
    if device := gpu():
        from comboqa.models.torch_t5 import TorchT5

        model, folder = float_model(name, "seq2seq")
        return TorchT5(model, device), folder
    folder = converted_folder(name, "seq2seq")
    return OnnxT5(folder), folder


def _encoder(name: str, task: Task) -> tuple[Network, Path]:
    if device := gpu():
        from comboqa.models.torch_encoder import TorchEncoder

        model, folder = float_model(name, task)
        return TorchEncoder(model, task, device), folder
    folder = converted_folder(name, task)
    return OnnxEncoder(folder), folder


def float_model(name: str, task: Task) -> tuple[Any, Path]:
    from comboqa.models.pretrained import load_pretrained

    folder = hub.fetch(name)
    try:
        return load_pretrained(folder, task), folder
    except (ComboQAError, OSError, ValueError) as error:
        raise ComboQAError(f"Could not load the model {name}: {str(error).splitlines()[0]}") from error
