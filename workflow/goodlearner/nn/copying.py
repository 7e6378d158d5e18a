"""A Transformer that can point at a source token and copy it (See et al., 2017)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.errors import UserError
from goodlearner.nn.context import ForwardContext
from goodlearner.nn.kernels import in_fp32
from goodlearner.nn.loss import cross_entropy
from goodlearner.nn.transformer import Transformer, VocabularySizes
from goodlearner.symbols import PAD

MATCHED = 2  # output tokens that are compared with the source
GAIN = 4  # on the learned weight of a match


class CopyingTransformer(Transformer):
    """A pointer-generator. As in CopyNet (Gu et al., 2016), it prefers the token after those just written."""

    def __init__(self, recipe: Recipe, symbols: VocabularySizes) -> None:
        super().__init__(recipe, symbols)
        if not (symbols.source and symbols.shared):
            raise UserError("`copying` needs a translation model with one vocabulary for both languages")
        self.query, self.key = nn.Linear(recipe.width, recipe.width), nn.Linear(recipe.width, recipe.width)
        self.informing = nn.Linear(recipe.width, recipe.width, bias=False)
        nn.init.zeros_(self.informing.weight)
        self.gate = nn.Linear(2 * recipe.width + MATCHED, 1)
        self.continuing = nn.Parameter(torch.full((MATCHED,), 0.5))

    def matches(self, context: ForwardContext, source: Tensor) -> Tensor:
        """Return [row, step, position, n]: whether the last n + 1 output tokens precede that
        source position.
        """
        earlier = context.cache.other.get(
            self, torch.full_like(context.tokens[:, :1], PAD).expand(-1, MATCHED - 1)
        )
        written = torch.cat([earlier, context.tokens], dim=1)
        context.cache.other[self] = written[:, 1 - MATCHED :]
        before = F.pad(source[:, :-1], (MATCHED, 0), value=-1).unfold(1, MATCHED, 1)
        return (written.unfold(1, MATCHED, 1)[:, :, None] == before[:, None]).flip(-1).cumprod(-1)

    def logits(self, states: Tensor, context: ForwardContext) -> Tensor:
        assert context.source is not None and context.source_tokens is not None
        states, encoded = in_fp32(states), in_fp32(context.source)
        if self not in context.cache.cross_attention:
            context.cache.cross_attention[self] = self.key(encoded), encoded
        beam = len(states) // len(context.source_tokens)
        keys, values, source = (
            each.repeat_interleave(beam, 0)
            for each in (*context.cache.cross_attention[self], context.source_tokens)
        )
        matches = self.matches(context, source).to(states.dtype)
        scores = self.query(states) @ keys.mT * states.size(-1) ** -0.5 + GAIN * matches @ self.continuing
        pointer = scores.float().masked_fill((source == PAD)[:, None], -torch.inf).softmax(-1)
        seen = [states, pointer @ values, GAIN * (pointer[..., None] * matches).sum(2)]
        copies = self.gate(torch.cat(seen, dim=-1)).float().sigmoid()
        # From the source's next token, the decoder can tell that a copied word has ended.
        generated = (1 - copies) * self.decoder.logits(states + self.informing(seen[1])).float().softmax(-1)
        return (generated.scatter_add(-1, source[:, None].expand_as(pointer), copies * pointer) + 1e-12).log()

    def loss(self, states: Tensor, context: ForwardContext, target: Tensor, smoothing: float) -> Tensor:
        return cross_entropy(self.logits(states, context), target, smoothing)
