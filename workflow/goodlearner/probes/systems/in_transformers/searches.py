"""Searches for a batch's outputs with transformers, or with CTranslate2, which is quicker on a CPU."""

import tempfile
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import psutil
import torch
from transformers import StoppingCriteria

from goodlearner.core.files import Json
from goodlearner.probes.systems.in_transformers.loops import is_looping

# CTranslate2 has no like of these settings, or gives them another meaning. Each has its neutral values.
NEUTRAL_SETTINGS: dict[str, tuple[Any, ...]] = {
    "num_beams": (1,),
    "repetition_penalty": (None, 1.0),
    "no_repeat_ngram_size": (None, 0),
    **dict.fromkeys(["bad_words_ids", "suppress_tokens", "begin_suppress_tokens"], (None, [])),
}


class Request(NamedTuple):
    ids: list[int]  # of the whole prompt
    room: int  # the most tokens that the output may have
    source_tokens: int  # that its text would take in the target's script


# It returns each output's ids. They go on to its end token, or its room, or the point where it loops.
Search = Callable[[Sequence[Request]], list[list[int]]]


def is_over(ids: list[int], request: Request) -> bool:
    return len(ids) >= request.room or is_looping(ids, request.source_tokens)


class StopLoops(StoppingCriteria):
    def __init__(self, requests: Sequence[Request], start: int) -> None:
        self.requests, self.start = requests, start

    def __call__(self, input_ids: Any, scores: Any, **others: Any) -> Any:
        rows = zip(input_ids[:, self.start :].tolist(), self.requests, strict=True)
        return torch.tensor([is_over(*row) for row in rows], device=input_ids.device)


class TransformersSearch:
    """`options` are the arguments of `generate` that name the target language."""

    def __init__(self, model: Any, tokenizer: Any, options: Json) -> None:
        self.model, self.tokenizer, self.options = model, tokenizer, options

    def __call__(self, requests: Sequence[Request]) -> list[list[int]]:
        inputs = self.tokenizer.pad({"input_ids": [each.ids for each in requests]}, return_tensors="pt")
        start = 1 if self.model.config.is_encoder_decoder else inputs["input_ids"].size(1)
        # A beam that loops may yet lose to one that ends.
        is_greedy = self.model.generation_config.num_beams == 1
        sequences = self.model.generate(
            **inputs.to(self.model.device),
            **self.options,
            max_new_tokens=max(each.room for each in requests),
            stopping_criteria=[StopLoops(requests, start)] if is_greedy else None,
        )
        return list(sequences[:, start:].tolist())


class CTranslate2Search:
    """A greedy search with the same weights in fp32. In int8 it would be another model."""

    def __init__(self, own: TransformersSearch) -> None:
        import ctranslate2
        from ctranslate2.converters.transformers import _MODEL_LOADERS

        model, self.tokenizer, settings = own.model, own.tokenizer, own.model.generation_config
        self.ends = list(settings.eos_token_id)
        forced = own.options.get("forced_bos_token_id", settings.forced_bos_token_id)
        self.prefix = [] if forced is None else [forced]
        # Its public converter would load the model again, without our adapter.
        with torch.no_grad():
            specification = _MODEL_LOADERS[type(model.config).__name__](model, self.tokenizer)
        specification.validate()
        specification.optimize()
        kind = ctranslate2.Translator if model.config.is_encoder_decoder else ctranslate2.Generator
        with tempfile.TemporaryDirectory() as folder:
            specification.save(folder)
            self.engine = kind(folder, compute_type="float32", intra_threads=torch.get_num_threads())

    def __call__(self, requests: Sequence[Request]) -> list[list[int]]:
        outputs: list[list[int]] = [[] for _ in requests]

        def take(step: Any) -> bool:
            outputs[step.batch_id].append(step.token_id)
            return is_over(outputs[step.batch_id], requests[step.batch_id])

        tokens = [self.tokenizer.convert_ids_to_tokens(each.ids) for each in requests]
        options, most = (
            {"beam_size": 1, "callback": take, "end_token": self.ends},
            max(each.room for each in requests),
        )
        if hasattr(self.engine, "generate_batch"):
            most += max(map(len, tokens))
            self.engine.generate_batch(tokens, max_length=most, include_prompt_in_result=False, **options)
        else:
            prefixes = (
                [self.tokenizer.convert_ids_to_tokens(self.prefix)] * len(tokens) if self.prefix else None
            )
            lengths = {"max_input_length": 0, "min_decoding_length": 0, "max_decoding_length": most}
            self.engine.translate_batch(tokens, prefixes, **lengths, **options)
        return outputs


def converted(own: TransformersSearch) -> CTranslate2Search | None:
    """Return the same search in CTranslate2, if it can express that and a second copy fits into memory."""
    settings = own.model.generation_config
    is_plain = all(getattr(settings, name) in neutral for name, neutral in NEUTRAL_SETTINGS.items())
    fits = 2 * own.model.get_memory_footprint() < psutil.virtual_memory().available
    if not (is_plain and fits and own.options.keys() <= {"forced_bos_token_id"}):
        return None
    try:
        return CTranslate2Search(own)
    except Exception:  # it lacks the architecture or one of its features, and says so in many ways
        return None
