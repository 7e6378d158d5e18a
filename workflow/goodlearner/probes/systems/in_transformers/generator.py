"""Translates with a Hugging Face model: an encoder-decoder, or a chat model through its template."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import torch
from transformers import GenerationConfig

from goodlearner.core.descriptions.systems import HuggingFace
from goodlearner.core.errors import UserError
from goodlearner.core.translator import Cause, Output, runaway_length
from goodlearner.nn.devices import require_gpu
from goodlearner.probes.measures import size
from goodlearner.probes.systems.in_transformers.loops import LOOKED_AT_EVERY, is_looping
from goodlearner.probes.systems.in_transformers.pretrained import model_of
from goodlearner.probes.systems.in_transformers.prompting import Prompter
from goodlearner.probes.systems.in_transformers.searches import Request, Search, TransformersSearch, converted

CPU_BATCH_TOKENS = 16_000  # of the inputs, and of the outputs at their longest
FEWEST_TO_CONVERT = 16  # lines in one call, for which CTranslate2 is worth its start
TRIED_LINES, TRIED_TOKENS = 4, 24  # on which it must agree with transformers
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
# SeamlessM4T finds the target language's token in this table.
LANGUAGE_TABLE = "text_decoder_lang_to_code_id"


def settings_for(own: Any, tokenizer: Any, beam: int | None) -> Any:
    """Return a generation config that never samples, and stops at the tokeniser's or the model's
    end token.
    """
    ends = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
    settings = GenerationConfig(
        eos_token_id=[each for each in dict.fromkeys([*ends, tokenizer.eos_token_id]) if each is not None],
        pad_token_id=tokenizer.pad_token_id,
        num_beams=beam or own.num_beams or 1,
    )
    for name in KEPT_SETTINGS:
        setattr(settings, name, getattr(own, name))
    if hasattr(own, LANGUAGE_TABLE):
        setattr(settings, LANGUAGE_TABLE, getattr(own, LANGUAGE_TABLE))
    return settings


def gpu_batch_tokens(config: Any, free_bytes: int) -> int:
    """Return how many tokens a batch may have, if their keys and values take a third of the free memory."""
    text = config.get_text_config(decoder=True)
    return max(1, free_bytes // 3 // (2 * 4 * text.num_hidden_layers * text.hidden_size))


def is_reasoning(text: str) -> bool:
    """Tell whether a text ends inside a block of reasoning."""
    return any(text.rfind(opening) > text.rfind(closing) for opening, closing in REASONING.items())


class Generator(Prompter):
    """Translates lines in batches. Without `may_convert`, it never uses CTranslate2."""

    def __init__(self, system: HuggingFace, device: str, may_convert: bool = True) -> None:
        if device == "cuda":
            require_gpu()
        super().__init__(system)
        try:
            model = model_of(system, self.config, dtype="auto" if device == "cuda" else torch.float32)
            model = model.to(device).eval()
        except torch.OutOfMemoryError:
            raise UserError("the model does not fit into the GPU's memory. Try `--device cpu`.") from None
        self.tokenizer.padding_side = "left" if self.is_chat else "right"
        self.settings = settings_for(model.generation_config, self.tokenizer, system.beam)
        if self.family and self.family.ends_at_a_line_break:
            self.settings.eos_token_id.append(self.spelled("a\n")[-1])
        model.generation_config = self.settings
        self.search: Any = TransformersSearch(model, self.tokenizer, self.setup.generation)
        self.may_convert = may_convert and device == "cpu"
        self.batch_tokens = CPU_BATCH_TOKENS
        if device == "cuda":
            self.batch_tokens = gpu_batch_tokens(self.config, torch.cuda.mem_get_info()[0])
        self.spelling = cache(self.spelled)
        sample = system.languages[1].sample if system.languages else ""
        self.tokens_a_letter = len(self.tokenizer.tokenize(sample)) / max(1, size(sample))  # of the target
        self.prompt_tokens = len(self.ids_of(""))
        self.must_reason = self.is_chat and is_reasoning(self.prompt_for(""))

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

    def request(self, line: str, ids: list[int]) -> tuple[Request, Cause]:
        """Return the request for a line, and the cause to report if its output takes up all its room.

        A tokeniser that was made for English may spell another script byte by byte, so the target's script
        counts.
        """
        in_the_target = round(2 / 3 * self.tokens_a_letter * size(line))
        enough = runaway_length(max(len(ids), in_the_target)) + (REASONING_TOKENS if self.must_reason else 0)
        source_tokens = max(len(ids) - self.prompt_tokens, in_the_target)
        left = self.limit and self.limit - (len(ids) if self.is_chat else OWN_TOKENS)
        if left and left < enough:
            return Request(ids, left, source_tokens), "output_limit"
        return Request(ids, enough, source_tokens), "runaway"

    def text_of(self, ids: list[int]) -> str:
        """Decode an output without the model's reasoning. If that never ended, there is no translation."""
        whole = self.tokenizer.decode(ids) if self.is_chat else ""
        closing = next((each for each in REASONING.values() if each in whole), None)
        if is_reasoning(whole) or (self.must_reason and not closing):
            return ""
        if closing:
            ids = self.tokenizer(whole.rpartition(closing)[2], add_special_tokens=False)["input_ids"]
        return str(self.tokenizer.decode(ids, skip_special_tokens=True))

    def output_of(self, ids: list[int], request: Request, cause: Cause) -> Output:
        """Cut a search's ids at their end, their room or their loop, whichever comes first."""
        length = next((at for at, token in enumerate(ids) if token in self.settings.eos_token_id), len(ids))
        if self.settings.num_beams == 1:
            for end in range(LOOKED_AT_EVERY, min(length, request.room) + 1, LOOKED_AT_EVERY):
                if is_looping(ids[:end], request.source_tokens):
                    return Output(self.text_of(ids[:end]), "runaway")
        has_ended = length < request.room - 1  # a model may force its end at the cap
        return Output(self.text_of(ids[: min(length, request.room)]), "" if has_ended else cause)

    def convert(self, requests: Sequence[Request]) -> None:
        """Change to CTranslate2 if it has the model, and gives the same outputs for a few of `requests`."""
        self.may_convert = False
        by_length = sorted(requests, key=lambda each: len(each.ids))
        tried = [
            each._replace(room=min(each.room, TRIED_TOKENS))
            for each in by_length[:: len(requests) // TRIED_LINES]
        ]

        def outputs(search: Search) -> list[str]:
            found = zip(search(tried), tried, strict=True)
            return [self.output_of(ids[: each.room - 1], each, "").text for ids, each in found]

        expected = outputs(self.search)  # first, since converting may change the weights in place
        if (quicker := converted(self.search)) and outputs(quicker) == expected:
            self.search = quicker

    def next_batch(self, waiting: Sequence[tuple[Request, Cause]]) -> int:
        """Return how many of the `waiting` requests, which are sorted by length, fit into a batch.

        An input near a chat model's limit goes alone, as padding takes positions.
        """
        for count, (request, cause) in enumerate(waiting):
            tokens = (count + 1) * (len(request.ids) + request.room) * self.settings.num_beams
            if tokens > self.batch_tokens or (self.is_chat and cause == "output_limit"):
                return max(1, count)
        return len(waiting)

    def outputs(self, waiting: list[tuple[Request, Cause]]) -> Iterator[Output]:
        """Yield the output of each request in turn. Whenever a GPU's memory runs out, the batches shrink."""
        while waiting:
            batch = waiting[: self.next_batch(waiting)]
            try:
                found = self.search([request for request, _ in batch])
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise UserError(
                        "the GPU's memory is too small for one input. Try `--device cpu`."
                    ) from None
                self.batch_tokens = (
                    sum(len(each.ids) + each.room for each, _ in batch) * self.settings.num_beams // 2
                )
                continue
            yield from (self.output_of(ids, *each) for ids, each in zip(found, batch, strict=True))
            waiting = waiting[len(batch) :]

    def __call__(self, lines: list[str]) -> Iterator[tuple[int, Output]]:
        whole = list(map(self.ids_of, lines))
        requests = [self.request(line, self.fitted(ids)) for line, ids in zip(lines, whole, strict=True)]
        if self.may_convert and len(lines) >= FEWEST_TO_CONVERT:
            self.convert([request for request, _ in requests])
        order = sorted(range(len(lines)), key=lambda at: len(whole[at]))
        for at, output in zip(order, self.outputs([requests[at] for at in order]), strict=True):
            cause = output.cause if requests[at][0].ids == whole[at] else "input_limit"
            yield (
                at,
                Output(output.text, cause, self.unread(lines[at], whole[at]), self.shown_prompt(lines[at])),
            )
