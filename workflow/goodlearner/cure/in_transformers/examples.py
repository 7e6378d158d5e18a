"""Tokenises pairs of texts into the tensors that a Hugging Face model trains on."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from goodlearner.probes.systems.in_transformers.prompting import Prompter

IGNORED = -100  # by transformers' losses
MOST_TOKENS = 2048  # of one example
Example = dict[str, list[int]]


def example_of(prompter: Prompter, source: str, target: str) -> Example:
    """Tokenise a pair.

    The labels cover only the translation, and leave out what the tokeniser cannot spell.
    """
    tokenizer, prompt = prompter.tokenizer, prompter.ids_of(source)
    if prompter.is_chat:
        answer = [*tokenizer(target, add_special_tokens=False)["input_ids"], tokenizer.eos_token_id]
    else:
        answer = tokenizer(text_target=target)["input_ids"]
        if answer[0] == tokenizer.eos_token_id and len(answer) > 1:  # SeamlessM4T's, which is its start too
            del answer[0]
    # A byte-level tokeniser may give its end token the role of the unknown one too.
    unknown = {tokenizer.unk_token_id} - {tokenizer.eos_token_id}
    labels = [IGNORED if token in unknown else token for token in answer]
    if prompter.is_chat:
        return {"input_ids": prompt + answer, "labels": [IGNORED] * len(prompt) + labels}
    return {"input_ids": prompt, "labels": [token for token in labels if token != IGNORED]}


def examples_of(prompter: Prompter, pairs: Sequence[Sequence[str]]) -> list[Example]:
    """Tokenise the pairs that fit into the model's positions."""
    limit = min(MOST_TOKENS, (prompter.limit or MOST_TOKENS) - 2)
    examples = (example_of(prompter, *pair) for pair in pairs)
    return [each for each in examples if max(map(len, each.values())) <= limit]


def collated(examples: Sequence[Example], padding: int) -> dict[str, Tensor]:
    def padded(rows: Sequence[list[int]], value: int) -> Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)

    inputs = [each["input_ids"] for each in examples]
    return {
        "input_ids": padded(inputs, padding),
        "attention_mask": padded([[1] * len(row) for row in inputs], 0),
        "labels": padded([each["labels"] for each in examples], IGNORED),
    }
