"""Small networks and batches for the tests that run beside PyTorch."""

import pytest
import torch

from goodlearner.core.descriptions.models import Recipe
from goodlearner.nn.loss import cross_entropy
from goodlearner.nn.transformer import Transformer, VocabularySizes, shifted
from goodlearner.symbols import END, PAD

SYMBOLS = 24
JOINT = VocabularySizes(SYMBOLS, SYMBOLS, shared=True)


def recipe(**changes):
    values = {"width": 16, "ffn_width": 24, "heads": 2, "layers": 2, "dropout": 0.0, "label_smoothing": 0.1}
    return Recipe(**values | {"learning_rate": 0.01, "warmup": 3, "batch_tokens": 64, "updates": 9} | changes)


def network(seed=0, symbols=JOINT, **changes):
    torch.manual_seed(seed)
    return Transformer(recipe(**changes), symbols).eval()


def sentences(lengths, seed=0):
    generator = torch.Generator().manual_seed(seed)
    rows = [torch.randint(4, SYMBOLS, (length,), generator=generator).tolist() for length in lengths]
    return torch.tensor([[*row, END] + [PAD] * (max(lengths) - len(row)) for row in rows])


def sample(seed=0, source_lengths=(5, 2, 7), target_lengths=(3, 6, 1)):
    source, target = sentences(source_lengths, seed), sentences(target_lengths, seed + 100)
    return {"source": source, "target": target, "tokens": int((target != PAD).sum())}


def half_trained(model):
    """Unsure how to copy, so its outputs differ between sentences and end at many lengths."""
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for update in range(60):
        tokens = sentences(range(1, 14), update)
        optimizer.zero_grad()
        cross_entropy(model(tokens, tokens), tokens, 0.1).backward()
        optimizer.step()
    return model


def as_stock_sample(sample):
    """fairseq pads sources on the left."""
    lengths = (sample["source"] != PAD).sum(1)
    source = torch.stack(
        [row.roll(len(row) - int(n)) for row, n in zip(sample["source"], lengths, strict=True)]
    )
    inputs = {"src_tokens": source, "src_lengths": lengths, "prev_output_tokens": shifted(sample["target"])}
    return {"net_input": inputs, "target": sample["target"], "ntokens": sample["tokens"]}


def stock_trainer(recipe, weights):
    """What `fairseq-train` builds for the same settings, holding our weights."""
    pytest.importorskip("fairseq")
    from fairseq import options
    from fairseq.data import Dictionary
    from fairseq.dataclass.utils import convert_namespace_to_omegaconf
    from fairseq.tasks.translation import TranslationTask
    from fairseq.trainer import Trainer

    flags = "data --arch transformer --share-all-embeddings --cpu --lr-scheduler inverse_sqrt"
    flags += f" --criterion label_smoothed_cross_entropy --label-smoothing {recipe.label_smoothing}"
    flags += f" --dropout {recipe.dropout} --lr {recipe.learning_rate} --warmup-updates {recipe.warmup}"
    flags += (
        f" --optimizer {recipe.optimizer} --weight-decay {recipe.weight_decay} --clip-norm {recipe.clip_norm}"
    )
    flags += " --adam-betas (0.9,0.98)" * (recipe.optimizer == "adam")
    flags += " --no-scale-embedding" * (not recipe.scale_embedding)
    for stack in ("encoder", "decoder"):
        flags += f" --{stack}-embed-dim {recipe.width} --{stack}-ffn-embed-dim {recipe.ffn_width}"
        flags += f" --{stack}-layers {recipe.layers} --{stack}-attention-heads {recipe.heads}"
        flags += f" --{stack}-normalize-before" * recipe.pre_norm
    cfg = convert_namespace_to_omegaconf(
        options.parse_args_and_arch(options.get_training_parser(), flags.split())
    )
    dictionary = Dictionary()
    for index in range(len(dictionary), SYMBOLS):
        dictionary.add_symbol(f"s{index}")
    task = TranslationTask(cfg.task, dictionary, dictionary)
    model = task.build_model(cfg.model)
    assert set(dict(model.named_parameters())) <= set(weights)
    torch.nn.Module.load_state_dict(model, weights, strict=False)
    return Trainer(cfg, task, model, task.build_criterion(cfg.criterion))
