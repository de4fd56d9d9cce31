"""Convert one model: `python -m comboqa.models.convert TASK ORIGINAL TARGET`."""

import shutil
import sys
from pathlib import Path
from typing import cast

from transformers import AutoTokenizer

from comboqa.models.checkpoint import RECORD
from comboqa.models.convert.encoder import convert_encoder
from comboqa.models.convert.llama import convert_llama
from comboqa.models.convert.t5 import convert_t5
from comboqa.models.converted import Task
from comboqa.models.pretrained import load_pretrained

_DESCRIPTIONS = (
    "config.json",
    "generation_config.json",
    "config_sentence_transformers.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
    RECORD,
)


def convert(task: Task, original: Path, target: Path) -> None:
    model = load_pretrained(original, task)
    tokenizer = AutoTokenizer.from_pretrained(original)
    tokenizer.save_pretrained(target)
    for name in _DESCRIPTIONS:
        if (original / name).is_file():
            (target / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(original / name, target / name)
    if task == "seq2seq":
        convert_t5(model, target)
    elif task == "causal":
        convert_llama(model, target)
    else:
        convert_encoder(model, task, target)


if __name__ == "__main__":
    try:
        convert(cast(Task, sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))
    except Exception as error:
        # The parent process shows the last line of standard error as the cause.
        sys.exit(str(error).strip().partition("\n")[0] or type(error).__name__)
