"""Translates with a Hugging Face model: an encoder-decoder, or a chat model through its template."""

import sys
import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from goodlearner.core.descriptions.systems import HuggingFace, HuggingFaceInference
from goodlearner.core.translator import Cause, Output, runaway_length, serve
from goodlearner.core.workspace import Workspace
from goodlearner.probes.measures import size
from goodlearner.probes.systems.in_transformers.pretrained import base_of, model_of, version_of
from goodlearner.probes.systems.in_transformers.prompting import Prompter

BATCHES = {"cpu": (4096, 48), "cuda": (16384, 256)}  # input tokens and hypotheses
OWN_TOKENS = 2  # of a decoder's positions, for its start and a language
# The saved settings that say how to score hypotheses. The rest change what `generate` returns.
KEPT_SETTINGS = (
    *("bos_token_id", "decoder_start_token_id", "forced_bos_token_id", "forced_eos_token_id"),
    *("length_penalty", "early_stopping", "repetition_penalty", "no_repeat_ngram_size", "renormalize_logits"),
    *("bad_words_ids", "suppress_tokens", "begin_suppress_tokens"),
)
# What opens a model's reasoning, and what closes it.
REASONING = {
    "<think>": "</think>",
    "[THINK]": "[/THINK]",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
REASONING_TOKENS = 2048


def settings_for(own: Any, tokenizer: Any, beam: int | None) -> Any:
    """Return a generation config that never samples, and stops at the tokeniser's or the model's
    end token.
    """
    from transformers import GenerationConfig

    ends = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
    settings = GenerationConfig(
        eos_token_id=[each for each in dict.fromkeys([*ends, tokenizer.eos_token_id]) if each is not None],
        pad_token_id=tokenizer.pad_token_id,
        num_beams=beam or own.num_beams or 1,
    )
    for name in KEPT_SETTINGS:
        setattr(settings, name, getattr(own, name))
    return settings


def is_reasoning(text: str) -> bool:
    """Tell whether a text ends inside a block of reasoning."""
    return any(text.rfind(opening) > text.rfind(closing) for opening, closing in REASONING.items())


class Generator(Prompter):
    def __init__(self, system: HuggingFace, device: str) -> None:
        from goodlearner.nn.devices import require_gpu

        if device == "cuda":
            require_gpu()
        super().__init__(system)
        self.device = device
        precision = {"dtype": "auto"} if self.is_chat and device == "cuda" else {}
        self.model = model_of(system, self.config, **precision).to(device).eval()
        self.tokenizer.padding_side = "left" if self.is_chat else "right"
        self.settings = settings_for(self.model.generation_config, self.tokenizer, system.beam)
        self.model.generation_config = self.settings  # or `generate` would fill in the saved ones again
        self.spelling = cache(self.spelled)
        sample = system.languages[1].sample if system.languages else ""
        self.tokens_a_letter = len(self.tokenizer.tokenize(sample)) / max(1, size(sample))  # of the target
        self.must_reason = self.is_chat and is_reasoning(self.tokenizer.decode(self.ids_of("")))

    def spelled(self, character: str) -> list[int]:
        return list(self.tokenizer(character, add_special_tokens=False)["input_ids"])

    def unread(self, line: str, ids: list[int]) -> str:
        """Return the characters of a line that the tokeniser cannot read.

        One may be known only inside its word.
        """
        unknown = self.tokenizer.unk_token_id
        seen = (each for each in dict.fromkeys(line) if unicodedata.category(each)[0] not in "ZC")
        return "".join(
            each for each in seen if not (own := self.spelling(each)) or (unknown in own and unknown in ids)
        )

    def fitted(self, ids: list[int]) -> list[int]:
        """Cut an input to the model's positions, if it is too long.

        Its last tokens, which end the input, stay.
        """
        room = self.limit and (self.limit // 2 if self.is_chat and len(ids) >= self.limit else self.limit)
        ending = 8 if self.is_chat else OWN_TOKENS
        return ids[: room - ending] + ids[-ending:] if room and len(ids) > room else ids

    def room_for_output(self, line: str, ids: list[int]) -> tuple[int, Cause]:
        """Return the most tokens that an output may have, and the cause to report if it reaches them.

        A tokeniser that was made for English may spell another script byte by byte, so the target's script
        counts.
        """
        expected = max(len(ids), round(2 / 3 * self.tokens_a_letter * size(line)))
        enough = runaway_length(expected) + (REASONING_TOKENS if self.must_reason else 0)
        left = self.limit and self.limit - (len(ids) if self.is_chat else OWN_TOKENS)
        return (left, "output_limit") if left and left < enough else (enough, "runaway")

    def text_of(self, ids: list[int]) -> str:
        """Decode an output without the model's reasoning. If that never ended, there is no translation."""
        whole = self.tokenizer.decode(ids) if self.is_chat else ""
        closing = next((each for each in REASONING.values() if each in whole), None)
        if is_reasoning(whole) or (self.must_reason and not closing):
            return ""
        if closing:
            ids = self.tokenizer(whole.rpartition(closing)[2], add_special_tokens=False)["input_ids"]
        return str(self.tokenizer.decode(ids, skip_special_tokens=True))

    def generate(self, batch: list[list[int]], rooms: list[tuple[int, Cause]]) -> list[Output]:
        inputs = self.tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(self.device)
        most = max(room for room, _ in rooms)
        sequences = self.model.generate(
            **inputs, **self.setup.generation, generation_config=self.settings, max_new_tokens=most
        )
        start, outputs = inputs["input_ids"].size(1) if self.is_chat else 1, []
        for ids, (room, cause) in zip(sequences[:, start:].tolist(), rooms, strict=True):
            length = next(
                (at for at, token in enumerate(ids) if token in self.settings.eos_token_id), len(ids)
            )
            has_ended = length < room - 1  # a model may force its end at the cap
            outputs.append(Output(self.text_of(ids[: min(length, room)]), "" if has_ended else cause))
        return outputs

    def batches(self, inputs: list[list[int]], rooms: list[tuple[int, Cause]]) -> Iterator[list[int]]:
        """Yield batches of similar lengths.

        An input near a chat model's limit goes alone, as padding takes positions.
        """
        order = sorted(range(len(inputs)), key=lambda at: -len(inputs[at]))
        tokens, hypotheses = BATCHES[self.device]
        while order:
            count = min(tokens // max(1, len(inputs[order[0]])), hypotheses) // self.settings.num_beams
            if self.is_chat and any(rooms[at][1] == "output_limit" for at in order[:count]):
                count = 1
            yield order[: max(1, count)]
            order = order[max(1, count) :]

    def __call__(self, lines: list[str]) -> Iterator[tuple[int, Output]]:
        whole = list(map(self.ids_of, lines))
        inputs = list(map(self.fitted, whole))
        rooms = list(map(self.room_for_output, lines, inputs))
        for numbers in reversed(list(self.batches(inputs, rooms))):
            outputs = self.generate([inputs[at] for at in numbers], [rooms[at] for at in numbers])
            for number, output in zip(numbers, outputs, strict=True):
                cause = output.cause if inputs[number] == whole[number] else "input_limit"
                yield number, Output(output.text, cause, self.unread(lines[number], whole[number]))


def answer(step: HuggingFaceInference, workspace: Workspace) -> None:
    serve(partial(Generator, step.model, workspace.device))


def identify(step: HuggingFaceInference, workspace: Workspace) -> None:
    """Print the versions that the model's name stands for now, without the slow import of transformers."""
    sys.stdin.read()
    print(version_of(step.model.name), version_of(base_of(step.model.name)), version("transformers"))


def prefetch(step: HuggingFaceInference, workspace: Workspace) -> None:
    Generator(step.model, "cpu")
