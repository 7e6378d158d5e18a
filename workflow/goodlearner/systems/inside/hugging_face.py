"""Translates with a Hugging Face model: an encoder-decoder, or a chat model through its template."""

import sys
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from goodlearner.descriptions.systems import Hosting, HuggingFace
from goodlearner.errors import UserError
from goodlearner.systems.base import Cause, Output, prompted, runaway_length, serve
from goodlearner.systems.inside.languages import set_up
from goodlearner.workspace import Workspace

BATCHES = {"cpu": (4096, 48), "cuda": (16384, 256)}  # input tokens and hypotheses
OWN_TOKENS = 2  # of a decoder's positions, for its start and a language


def loaded(kind: Any, system: HuggingFace, **options: Any) -> Any:
    try:
        return kind.from_pretrained(system.name, trust_remote_code=system.remote_code, **options)
    except (OSError, ValueError, ImportError, TypeError, RuntimeError) as error:
        if "trust_remote_code" in str(error):
            raise UserError(
                "the model needs code of its own. If you trust it, give `--trust-remote-code`."
            ) from None
        raise UserError(f"could not load the model. {str(error).strip().splitlines()[0]}") from None


class Generator:
    def __init__(self, system: HuggingFace, device: str) -> None:
        import transformers

        from goodlearner.nn.devices import require_gpu

        if device == "cuda":
            require_gpu()
        transformers.logging.set_verbosity_error()
        config = loaded(transformers.AutoConfig, system)
        self.system, self.device, self.is_chat = system, device, not config.is_encoder_decoder
        self.tokenizer = loaded(transformers.AutoTokenizer, system)
        self.setup = set_up(system, self.tokenizer, config)
        kind = transformers.AutoModelForCausalLM if self.is_chat else transformers.AutoModelForSeq2SeqLM
        precision = {"dtype": "auto"} if self.is_chat and device == "cuda" else {}
        self.model = loaded(kind, system, **precision).to(device).eval()
        self.limit: int | None = getattr(config, "max_position_embeddings", None)  # T5 has none
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        self.tokenizer.padding_side = "left" if self.is_chat else "right"
        own = self.model.generation_config
        self.beam = system.beam or own.num_beams or 1
        self.ends = {*(own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id])}

    def ids_of(self, line: str) -> list[int]:
        text = prompted(self.setup.prompt, line)
        if self.is_chat and self.tokenizer.chat_template:
            turn = [{"role": "user", "content": text}]
            return list(
                self.tokenizer.apply_chat_template(turn, add_generation_prompt=True, return_dict=True)[
                    "input_ids"
                ]
            )
        return list(self.tokenizer(text)["input_ids"])

    def fitted(self, ids: list[int]) -> list[int]:
        """Only what the model has no positions for is cut. Its last tokens, which end the input, stay."""
        room = self.limit and (self.limit // 2 if self.is_chat and len(ids) >= self.limit else self.limit)
        ending = 8 if self.is_chat else OWN_TOKENS
        return ids[: room - ending] + ids[-ending:] if room and len(ids) > room else ids

    def room_for_output(self, ids: list[int]) -> tuple[int, Cause]:
        left = self.limit and self.limit - (len(ids) if self.is_chat else OWN_TOKENS)
        return (
            (left, "output_limit")
            if left and left < runaway_length(len(ids))
            else (runaway_length(len(ids)), "runaway")
        )

    def generate(self, batch: list[list[int]]) -> Iterator[Output]:
        inputs = self.tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(self.device)
        rooms = [self.room_for_output(ids) for ids in batch]
        most = max(room for room, _ in rooms)
        sequences = self.model.generate(
            **inputs,
            **self.setup.generation,
            max_new_tokens=most,
            num_beams=self.beam,
            do_sample=False,
            pad_token_id=self.tokenizer.pad_token_id,
        )
        start = inputs["input_ids"].size(1) if self.is_chat else 1
        for ids, (room, cause) in zip(sequences[:, start:].tolist(), rooms, strict=True):
            length = next((at for at, token in enumerate(ids) if token in self.ends), len(ids))
            text = self.tokenizer.decode(ids[: min(length, room)], skip_special_tokens=True)
            yield Output(text, cause if length >= room - 1 else "")  # a model may force its end at the cap

    def batches(self, inputs: list[list[int]]) -> Iterator[list[int]]:
        """Of similar lengths. An input near a chat model's limit goes alone: padding takes positions."""
        order, (tokens, hypotheses) = (
            sorted(range(len(inputs)), key=lambda at: -len(inputs[at])),
            BATCHES[self.device],
        )
        while order:
            longest = inputs[order[0]]
            size = min(tokens // max(1, len(longest)), hypotheses) // self.beam
            size = 1 if self.is_chat and self.room_for_output(longest)[1] == "output_limit" else max(1, size)
            yield order[:size]
            order = order[size:]

    def __call__(self, lines: list[str]) -> Iterator[tuple[int, Output]]:
        whole = list(map(self.ids_of, lines))
        inputs = list(map(self.fitted, whole))
        for numbers in reversed(list(self.batches(inputs))):
            for number, output in zip(numbers, self.generate([inputs[at] for at in numbers]), strict=True):
                yield (
                    number,
                    output._replace(cause="input_limit") if inputs[number] != whole[number] else output,
                )


def answer(step: Hosting, workspace: Workspace) -> None:
    serve(partial(Generator, step.model, workspace.device))


def identify(step: Hosting, workspace: Workspace) -> None:
    """The commit that the model's name stands for now, without the slow import of transformers."""
    from huggingface_hub import hf_hub_download

    sys.stdin.read()
    try:
        config = Path(hf_hub_download(step.model.name, "config.json"))
    except (OSError, ValueError) as error:
        raise UserError(
            f"there is no such folder, and the hub did not give the model. {error!s:.300}"
        ) from None
    print(config.parent.name, version("transformers"))


def prefetch(step: Hosting, workspace: Workspace) -> None:
    Generator(step.model, "cpu")
