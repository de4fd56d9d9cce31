"""A chat model that runs in this process: its network, tokenizer and chat template."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from comboqa.errors import ComboQAError
from comboqa.models import load
from comboqa.models.checkpoint import description, open_tokenizer
from comboqa.models.converted import converted_folder
from comboqa.models.onnx_causal import OnnxCausal
from comboqa.models.writing import CausalNetwork, context_length

Chat = Sequence[tuple[str, str]]
"""(role, content) for each message."""


def load_causal(name: str) -> "CausalModel":
    if device := load.gpu():
        from comboqa.models.torch_causal import TorchCausal

        model, folder = load.float_model(name, "causal")
        return CausalModel(TorchCausal(model, device), folder, name)
    folder = converted_folder(name, "causal")
    return CausalModel(OnnxCausal(folder), folder, name)


class CausalModel:
    def __init__(self, network: CausalNetwork, folder: Path, name: str) -> None:
        self.network, self.tokenizer, self._name = network, open_tokenizer(folder), name
        config, settings = description(folder, "config.json"), description(folder, "tokenizer_config.json")
        self.context = context_length(config)
        self._marks = {
            key: value["content"] if isinstance(value, dict) else value
            for key in ("bos_token", "eos_token")
            if (value := settings.get(key))
        }
        listed = (config | description(folder, "generation_config.json")).get("eos_token_id")
        ends = [*(listed if isinstance(listed, list) else [listed])]
        ends.append(self.tokenizer.token_to_id(self._marks.get("eos_token", "")))
        self.ends = frozenset(end for end in ends if end is not None)
        special = [token for token in self.tokenizer.get_added_tokens_decoder().values() if token.special]
        self._special = re.compile("|".join(re.escape(token.content) for token in special) or "(?!)")

        file = folder / "chat_template.jinja"
        source = file.read_text(encoding="utf-8") if file.is_file() else settings.get("chat_template")
        if not isinstance(source, str):
            raise ComboQAError(f"The model {name} has no chat template. Give an instruction-tuned model.")
        # A template is code from the model's author, hence the sandbox.
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        self._template = sandbox.from_string(source, globals={"raise_exception": _refuse})

    def prompt(self, chat: Chat) -> tuple[tuple[int, ...], int]:
        """The chat's tokens, and how many of them come before its last message.

        The cut depends on the chat alone. If it depended on the batch, so would rounding, and so the text.
        """
        tokens, without = self._tokens(chat), self._tokens([*chat[:-1], (chat[-1][0], "")])
        same = takewhile(lambda pair: pair[0] == pair[1], zip(tokens[:-1], without, strict=False))
        return tuple(tokens), len(list(same))

    def _tokens(self, chat: Chat) -> list[int]:
        # A space inside "<|im_end|>" keeps a user's text from ending its own message.
        messages = [
            {"role": role, "content": self._special.sub(lambda mark: f"{mark[0][0]} {mark[0][1:]}", content)}
            for role, content in chat
        ]
        try:
            text = self._template.render(messages=messages, add_generation_prompt=True, **self._marks)
        except TemplateError as error:
            raise ComboQAError(
                f"The chat template of {self._name} failed ({error}). Serve the model and pass --llm-url."
            ) from error
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
