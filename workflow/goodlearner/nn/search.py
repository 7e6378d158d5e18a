"""Beam search that finds what fairseq's finds, with no Python loop over sentences."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from goodlearner.core.descriptions.models import Decoding
from goodlearner.nn.context import ForwardContext
from goodlearner.nn.kernels import top_indices
from goodlearner.nn.logits_processors import LogitsProcessor
from goodlearner.nn.transformer import Transformer
from goodlearner.symbols import END, PAD


def next_log_probabilities(
    models: Sequence[Transformer], contexts: list[ForwardContext], last: Tensor
) -> Tensor:
    """Return the next token's log probabilities [hypothesis, symbol]. An ensemble averages probabilities."""
    each = [
        model.logits(model.decoder(last, context, causal=True), context)[:, 0].float().log_softmax(-1)
        for model, context in zip(models, contexts, strict=True)
    ]
    return each[0] if len(each) == 1 else torch.stack(each).logsumexp(0) - math.log(len(each))


def best_candidates(totals: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """Return the `count` highest scores in [sentence, hypothesis, symbol], with their hypotheses
    and symbols.
    """
    # They lie among the symbols with the highest maxima, and a maximum is much cheaper than `topk`.
    symbols = top_indices(totals.amax(1), min(count, totals.size(2)))
    scores, indices = totals.gather(2, symbols[:, None].expand(-1, totals.size(1), -1)).flatten(1).topk(count)
    return scores, indices // symbols.size(1), symbols.gather(1, indices % symbols.size(1))


@torch.inference_mode()
def beam_search(
    models: Sequence[Transformer],
    source: Tensor,
    decoding: Decoding,
    heads: Tensor | None = None,
    processors: Sequence[LogitsProcessor] = (),
) -> list[list[int]]:
    """Return the best hypothesis for each sentence, of 1 to `max_length` tokens, without its end token."""
    assert decoding.max_length, "the caller settles the cap"
    beam, device = decoding.beam, source.device
    contexts = [model.encode(source, heads) for model in models]
    best = source.new_full((len(source), decoding.max_length), PAD)
    best_score = torch.full((len(source),), -math.inf, device=device)

    # These hold only the sentences still being searched.
    sentences = torch.arange(len(source), device=device)
    ended = torch.zeros_like(sentences)
    prefixes = source.new_full((len(source), 1), END)
    scores = torch.zeros(len(source), 1, device=device)

    for length in range(decoding.max_length + 1):
        totals = next_log_probabilities(models, contexts, prefixes[:, -1:]).add_(scores.view(-1, 1))
        for processor in processors:
            processor(totals, prefixes, sentences.repeat_interleave(scores.size(1)))
        totals[:, PAD] = -math.inf
        if length == 0:
            totals[:, END] = -math.inf
        if length == decoding.max_length:
            totals[:, :END] = totals[:, END + 1 :] = -math.inf

        # Twice the beam, so that a full beam goes on even if half of the candidates end.
        symbols, width = totals.size(1), scores.size(1)
        count = min(2 * beam, width * symbols - 1)
        scores, origins, tokens = best_candidates(totals.view(-1, width, symbols), count)
        origins += width * torch.arange(len(sentences), device=device)[:, None]

        # Candidates are sorted, so the first one that ends is this length's best.
        ends = (tokens == END) & scores.isfinite()
        final, first = scores[:, :beam].masked_fill(~ends[:, :beam], -math.inf).max(1)
        final = final / (length + 1) ** decoding.length_penalty
        improved = (final > best_score[sentences]).nonzero()[:, 0]
        best_score[sentences[improved]] = final[improved]
        best[sentences[improved], :length] = prefixes[origins[improved, first[improved]], 1:]
        ended += ends[:, :beam].sum(1)

        open_rows = (ended < beam).nonzero()[:, 0]
        if len(open_rows) == 0 or length == decoding.max_length:
            break
        going_on = ends[open_rows].byte().argsort(dim=1, stable=True)[:, :beam]
        scores = scores.masked_fill(ends, -math.inf)[open_rows].gather(1, going_on)
        origins, tokens = (each[open_rows].gather(1, going_on).flatten() for each in (origins, tokens))
        prefixes = torch.cat([prefixes[origins], tokens[:, None]], dim=1)
        for context in contexts:
            context.select(origins, open_rows if len(open_rows) < len(sentences) else None)
        sentences, ended = sentences[open_rows], ended[open_rows]

    return [[token for token in hypothesis if token != PAD] for hypothesis in best.tolist()]
