"""The talk's modular attention: k of the heads for each sentence, trained by EM (Kirsch et al., 2018)."""

from itertools import combinations

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.routing import HeadSubsets
from goodlearner.core.errors import UserError
from goodlearner.nn.context import ForwardContext
from goodlearner.nn.regularizers import Batch, Regularizer
from goodlearner.nn.transformer import Transformer, VocabularySizes
from goodlearner.symbols import PAD


class SentenceHeads(nn.Module):
    """A gate that gives every position of every hypothesis its sentence's heads."""

    def forward(self, states: Tensor, context: ForwardContext) -> Tensor:
        assert context.heads is not None
        return context.heads.repeat_interleave(len(states) // len(context.heads), dim=0)[:, None]


class SubsetTransformer(Transformer):
    subsets: Tensor  # [subset, head], of zeros and ones

    def __init__(self, recipe: Recipe, symbols: VocabularySizes, settings: HeadSubsets) -> None:
        super().__init__(recipe, symbols)
        members = torch.tensor(list(combinations(range(recipe.heads), settings.size)))
        self.register_buffer("subsets", F.one_hot(members, recipe.heads).sum(1).float(), persistent=False)
        self.controller = nn.Linear(recipe.width, len(members))
        blocks = {"encoder": ["self_attn"], "decoder": ["self_attn", "encoder_attn"]}
        for stack in blocks if settings.stacks == "both" else [settings.stacks]:
            for layer in getattr(self, stack).layers:
                layer.gates.update({block: SentenceHeads() for block in blocks[stack]})

    def subset_log_probabilities(self, source: Tensor) -> Tensor:
        """Return the controller's log p(a | x) [sentence, subset], from the mean source embedding."""
        real = (source != PAD)[..., None]
        mean = (self.encoder.embed_tokens(source) * real).sum(1) / real.sum(1)
        return self.controller(self.encoder.scale * mean).log_softmax(-1)

    def encode(
        self, source: Tensor | None, heads: Tensor | None = None, dtype: torch.dtype | None = None
    ) -> ForwardContext:
        assert source is not None
        if heads is None:
            heads = self.subsets[self.subset_log_probabilities(source).argmax(-1)]
        return super().encode(source, heads, dtype)

    @torch.no_grad()
    def likelihoods(self, source: Tensor, target: Tensor, candidates: Tensor | None = None) -> Tensor:
        """Return log p(y | a, x) for the subsets in `candidates` [sentence, candidate], by default
        for all.
        """
        if candidates is None:
            candidates = torch.arange(len(self.subsets), device=source.device).expand(len(source), -1)
        elif candidates.size(1) > len(self.subsets):
            return self.likelihoods(source, target).gather(1, candidates)
        columns = []
        for subset in candidates.T:
            logits = self.decoder.logits(self.states(self.encode(source, self.subsets[subset]), target))
            losses = F.cross_entropy(
                logits.flatten(0, 1), target.flatten(), ignore_index=PAD, reduction="none"
            )
            columns.append(-losses.view(target.shape).sum(1))
        return torch.stack(columns, dim=1)


class Assignments(Regularizer):
    """The state of EM: each example's best subset so far, and how many examples each subset has
    trained on.
    """

    stored: Tensor
    seen: Tensor

    def __init__(self, examples: int, subsets: int, settings: HeadSubsets, warmup: int) -> None:
        super().__init__()
        self.settings, self.warmup = settings, warmup
        self.register_buffer("stored", torch.randint(subsets, (examples,)))
        self.register_buffer("seen", torch.zeros(subsets, dtype=torch.long))

    @torch.no_grad()
    def expectation(self, network: SubsetTransformer, rows: Tensor, source: Tensor, target: Tensor) -> None:
        """Make the E step: keep each stored subset unless a uniform draw has a higher log p(y, a | x)."""
        drawn = torch.randint(len(self.seen), (len(rows), self.settings.draws), device=rows.device)
        candidates = torch.cat([self.stored[rows, None], drawn], dim=1)
        network.eval()
        prior = network.subset_log_probabilities(source).gather(1, candidates)
        joint = network.likelihoods(source, target, candidates) + prior
        network.train()
        self.stored[rows] = candidates.gather(1, joint.argmax(1, keepdim=True))[:, 0]

    def maximization(self, network: SubsetTransformer, rows: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
        """Return what the M step needs: the heads to train, and the controller's loss for not
        choosing them.
        """
        chosen = self.stored[rows]
        self.seen.index_add_(0, chosen, torch.ones_like(chosen))  # `bincount` would wait for the device
        return network.subsets[chosen], F.nll_loss(
            network.subset_log_probabilities(source), chosen, reduction="sum"
        )

    def forward(
        self, network: SubsetTransformer, rows: Tensor, source: Tensor, target: Tensor, updates: int
    ) -> tuple[Tensor, Tensor]:
        """Make one round of EM, and return what `maximization` does. During the warm-up, all heads train."""
        if updates < self.warmup:
            return network.subsets.new_ones(len(rows), network.subsets.size(1)), network.subsets.new_zeros(())
        if updates % self.settings.e_step_every == 0:
            self.expectation(network, rows, source, target)
        return self.maximization(network, rows, source)

    def before_batch(self, network: SubsetTransformer, batch: Batch) -> None:
        if batch.rows is None:
            raise UserError(
                "EM keeps a subset for each pair, so its transforms must keep the number of pairs"
            )
        batch.heads, self.controller_loss = self(
            network, batch.rows, batch.source, batch.target, int(batch.update)
        )

    def summed_penalty(self, network: SubsetTransformer, batch: Batch) -> Tensor:
        loss: Tensor = self.controller_loss
        return loss
