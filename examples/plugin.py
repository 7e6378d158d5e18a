"""A plug-in with a batch transform, a regulariser, and a study of the two.

./run noise --config 'plugins=[examples/plugin.py]'
"""

from dataclasses import replace
from typing import Any

from goodlearner.registry import Registry
from goodlearner.symbols import UNKNOWN


def source_dropout(pairs: list, setting: Any, rate: float = 0.1) -> list:
    """Hides some of each source's subwords."""
    return [
        ([UNKNOWN if setting.random.random() < rate else token for token in source], target)
        for source, target in pairs
    ]


def small_embeddings(network: Any, strength: float = 0.001) -> Any:
    from goodlearner.nn.regularizers import Regularizer  # PyTorch is there only in training

    class SmallEmbeddings(Regularizer):
        def penalty(self, network: Any, batch: Any) -> Any:
            return strength * network.decoder.embed_tokens.weight.square().sum()

    return SmallEmbeddings()


def noise_study(registry: Registry) -> Any:
    from pydantic import InstanceOf  # and these only beside Snakemake

    from goodlearner.config.section import Grid, Section, Share
    from goodlearner.metrics.scored_text import Scored
    from goodlearner.report.views import Table
    from goodlearner.studies import length as translation
    from goodlearner.studies.base import Study, Target

    class Settings(Section):
        length: InstanceOf[translation.Settings]
        rates: Grid[Share]

    def steps(settings: Settings, seed: int) -> dict:
        base = settings.length
        changes: dict[str, dict] = {"plain": {}}
        changes["small embeddings"] = {"regularizers": (registry.regularizer("small_embeddings"),)}
        for rate in settings.rates:
            changes[f"dropout {rate}"] = {"transforms": (registry.transform("source_dropout", rate=rate),)}
        varied = {
            name: base.model_copy(update={"recipe": replace(base.recipe, **each)})
            for name, each in changes.items()
        }
        return {name: translation.evaluation(each, base.text("train"), seed) for name, each in varied.items()}

    def rows(settings: Settings, summaries: dict) -> list:
        return [
            ({"method": name}, Scored.of(each).scores(["bleu", "chrf"])) for name, each in summaries.items()
        ]

    target = Target("noise", "two ways to regularise", steps, rows, Table(("method",), ("metric",)))
    return Study(Settings, [target], builds_on="length", defaults={"rates": [0.1]})


def register(registry: Registry) -> None:
    registry.add_transform("source_dropout", source_dropout)
    registry.add_regularizer("small_embeddings", small_embeddings)
    registry.add_study("noise", lambda: noise_study(registry))
