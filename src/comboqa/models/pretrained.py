"""Float models from transformers, checked against the job that they are given."""

from pathlib import Path
from typing import Any

import torch
import transformers

from comboqa.errors import ComboQAError
from comboqa.models.converted import Task

_JOBS: dict[Task, tuple[str, str]] = {
    "embedding": ("AutoModel", "a text encoder"),
    "classification": ("AutoModelForSequenceClassification", "a cross-encoder"),
    "extraction": ("AutoModelForQuestionAnswering", "an extractive question-answering model"),
    "seq2seq": ("AutoModelForSeq2SeqLM", "a T5-family model"),
    "causal": ("AutoModelForCausalLM", "a causal language model"),
}


def load_pretrained(folder: Path, task: Task, *, to_train: bool = False, dropout: float | None = None) -> Any:
    """The model in float32, ready for inference. A classifier `to_train` is given a head if it needs one."""
    loader, expected = _JOBS[task]
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(folder)
    found = (config.architectures or [config.model_type])[0]
    mismatch = ComboQAError(f"it is a {found}, but this job needs {expected}. Give another model.")
    if (config.model_type in ("t5", "mt5")) != (task == "seq2seq"):
        raise mismatch
    if dropout is not None:
        config.update({name: dropout for name in config.to_dict() if "dropout" in name})
    new_head = to_train and task == "classification"
    if new_head and config.num_labels > 2:
        config.num_labels = 2
    model, report = getattr(transformers, loader).from_pretrained(
        folder, config=config, dtype=torch.float32, ignore_mismatched_sizes=new_head, output_loading_info=True
    )
    # transformers fills a missing head with random weights, which would give nonsense without an error.
    if not new_head and any(not key.startswith("pooler.") for key in report["missing_keys"]):
        raise mismatch
    return model.eval()
