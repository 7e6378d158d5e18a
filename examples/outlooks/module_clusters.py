"""If a modular model's modules do not follow its tasks, what do they follow?

    ./run module_clusters module_cluster_examples --config 'plugins=[examples/outlooks/module_clusters.py]'

One model translates three languages into English. Its test sentences are clustered by how often each module
was on for them, and we measure how much a sentence's cluster tells of its language, its length and the
frequency of its words. The control deals the same masks out to the sentences at random.

Length and frequency are those of the English reference. Multi30k has the same references for each language,
so neither can give the language away.
"""

import re
from collections import Counter
from functools import partial
from itertools import product, repeat
from statistics import fmean
from typing import Any

import numpy as np
from pydantic import PositiveInt
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.metrics import homogeneity_score

from goodlearner.registry import Registry
from goodlearner.studies.toolkit import (
    Controllers,
    DatasetView,
    Decoding,
    Encoded,
    Evaluation,
    Examples,
    Gating,
    Grid,
    Lines,
    Model,
    Parallel,
    Pooling,
    Recipe,
    Rows,
    Scored,
    Section,
    Share,
    Steps,
    Study,
    Subwords,
    Summaries,
    Target,
    Vocabulary,
)

SHOWN_CLUSTERS, SHOWN_SENTENCES = 6, 2

DEFAULTS: dict[str, Any] = {
    "corpora": ["multi30k-de", "multi30k-fr", "multi30k-cs"],
    "subwords": {"method": "lossless", "size": 3000},
    "recipe": {
        "width": 64,
        "ffn_width": 256,
        "heads": 4,
        "layers": 1,
        "pre_norm": True,
        "dropout": 0,
        "label_smoothing": 0,
        "optimizer": "muon",
        "schedule": "linear",
        "learning_rate": 0.01,
        "warmup": 50,
        "batch_tokens": 768,
        "updates": 1600,
        "validate_every": 1600,
    },
    "gating": {"budget_weight": 10, "anneal_rate": 1.4e-4},
    "controllers": ["tok", "seq"],
    "budget": 0.5,
    "clusters": [3, 6, 12, 24],
    "decoding": {"beam": 1},
    "test_size": 1000,
}
SMOKE = {
    "corpora": ["django-de", "django"],
    "subwords": {"method": "lossless", "size": 500},
    "recipe": DEFAULTS["recipe"] | {"width": 16, "warmup": 2, "updates": 4, "validate_every": 4},
    "controllers": ["seq"],
    "decoding": {"beam": 1, "max_length": 8},
    "test_size": 40,
}


class Settings(Section):
    corpora: Grid[Parallel]  # each from English into another language
    subwords: Subwords
    recipe: Recipe
    gating: Gating
    controllers: Grid[Pooling]
    budget: Share
    clusters: Grid[PositiveInt]
    decoding: Decoding
    test_size: PositiveInt  # of each corpus


def evaluations(settings: Settings, seed: int) -> Steps:
    vocabulary = Vocabulary.of(*settings.corpora, subwords=settings.subwords)

    def into_english(split: str, limit: int | None = None) -> tuple[DatasetView, ...]:
        encoded = (Encoded.of(corpus, vocabulary) for corpus in settings.corpora)
        return tuple(DatasetView.of(ids, split, limit).reversed() for ids in encoded)

    tests = tuple((str(text.source), text) for text in into_english("test", settings.test_size))
    steps = {}
    for controller in settings.controllers:
        routing = Controllers("full", controller, "hard", settings.budget, settings.gating)
        model = Model(
            into_english("train"), into_english("valid", 100), settings.recipe, seed, routing=routing
        )
        steps[controller] = Evaluation(model, tests, settings.decoding, ("bleu",), sentence_masks=True)
    return steps


def words(sentence: str) -> list[str]:
    return re.findall(r"\w+", sentence.lower()) or [sentence]


def lengths(scored: Scored) -> list[int]:
    return [len(words(each)) for each in scored["target"]]


def frequencies(scored: Scored) -> list[float]:
    """Return the mean logarithm of how often each word of a reference stands in all the references."""
    counts = Counter(word for each in scored["target"] for word in words(each))
    return [round(fmean(np.log(counts[word]) for word in words(each)), 2) for each in scored["target"]]


def sentences(summary: dict) -> Scored:
    """Return the test sentences of all languages, with the three properties that a cluster may tell of."""
    for language in summary["checkpoints"]["chosen"]:
        scored = Scored.of(summary, language)
        scored.derived("language", partial(repeat, language, len(scored)))
        scored.derived("length", partial(lengths, scored))
        scored.derived("frequency", partial(frequencies, scored))
    return Scored.joined(summary)


def masks(scored: Scored) -> np.ndarray:
    """Return the share of each sentence's decisions in which each module was on, as [sentence, module]."""
    return np.asarray(np.divide(scored["modules_on"], scored["module_decisions"]))


def thirds(values: list) -> np.ndarray:
    return np.digitize(values, np.quantile(values, [1 / 3, 2 / 3]))


def rows(settings: Settings, summaries: Summaries) -> Rows:
    for controller, summary in summaries.items():
        scored = sentences(summary)
        properties = {
            "language": scored["language"],
            "length": thirds(scored["length"]),
            "word frequency": thirds(scored["frequency"]),
        }
        tree, bleu = ward(masks(scored)), scored.score("bleu")
        for count in settings.clusters:
            own = fcluster(tree, count, "maxclust")
            clusterings = {"own": own, "shuffled": np.random.default_rng(0).permutation(own)}
            for name, kind in product(properties, clusterings):
                # I(property; cluster) / H(property): the share of the entropy that the cluster removes.
                homogeneity = 100 * homogeneity_score(properties[name], clusterings[kind])
                keys = {"controller": controller, "property": name, "masks": kind, "clusters": count}
                yield keys, {"homogeneity": homogeneity, "bleu": bleu}


def examples(settings: Settings, summaries: Summaries) -> Rows:
    """Yield, for each cluster of the first controller, the sentences that lie nearest to its middle."""
    scored = sentences(summaries[settings.controllers[0]])
    shares = masks(scored)
    clusters = fcluster(ward(shares), SHOWN_CLUSTERS, "maxclust")
    for cluster in np.unique(clusters).tolist():
        members = np.flatnonzero(clusters == cluster)
        distances = np.linalg.norm(shares[members] - shares[members].mean(0), axis=1)
        languages = Counter(scored["language"][row] for row in members).most_common()
        shown = {
            "languages": ", ".join(f"{count} {language}" for language, count in languages),
            "mean_length": f"{fmean(scored['length'][row] for row in members):.1f}",
        }
        for place, row in enumerate(members[np.argsort(distances)][:SHOWN_SENTENCES], 1):
            shown[f"example_{place}"] = scored["source"][row]
        yield {"cluster": cluster}, shown


VIEW = Lines(
    x="clusters",
    metrics=("homogeneity",),
    hue=("property",),
    dashes="masks",
    columns="controller",
    log_x=True,
    labels={"clusters": "Number of clusters", "homogeneity": "Entropy that the cluster removes (%)"},
)
TARGETS = [
    Target("module_clusters", "what a sentence's cluster of masks tells of it", evaluations, rows, VIEW),
    Target("module_cluster_examples", "typical sentences of each cluster", evaluations, examples, Examples()),
]


def register(registry: Registry) -> None:
    def defaults(preset: str) -> dict:
        return DEFAULTS | SMOKE if preset == "smoke" else DEFAULTS

    registry.add_study("module_clusters", lambda: Study(Settings, TARGETS, defaults=defaults))
