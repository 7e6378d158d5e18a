"""Does a model learn the rule for writing a name in another script, or only the names that it saw?

    ./run transliteration --config 'plugins=[examples/outlooks/transliteration.py]'

Every pair gets a speaker, as in "Mirona: A dog runs.", and the target side is then written in Cyrillic letter
by letter. So every name has one right form. Training draws its speakers from a fixed list, and half of the
test's speakers are not on it. The control is the same corpus in its own script, where a name is just copied.
"""

import random
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import cycle, product
from typing import Annotated, Any, Literal

import cyrtranslit
from pydantic import Field

from goodlearner.registry import Registry
from goodlearner.studies.toolkit import (
    DatasetView,
    Decoding,
    Encoded,
    Evaluation,
    Grid,
    Lines,
    Model,
    Parallel,
    Recipe,
    Rewritten,
    Rows,
    Scored,
    Section,
    Steps,
    Study,
    Subwords,
    Summaries,
    Target,
    estimates,
    share_of,
)

CONSONANTS, VOWELS = "bcdfghjklmnprstvz", "aeiou"  # each is one letter in Serbian Cyrillic too
LENGTHS = (4, 6, 8, 10, 12)  # in letters
SCRIPTS = ("Latin", "Cyrillic")
UNSEEN = 100  # names of each length that only the test has

DEFAULTS: dict[str, Any] = {
    "corpus": "multi30k-de",
    "names": [100, 5000],
    "subwords": {"method": "lossless", "size": 1000},
    "recipe": {
        "width": 96,
        "ffn_width": 192,
        "heads": 4,
        "layers": 1,
        "pre_norm": True,
        "dropout": 0,
        "label_smoothing": 0,
        "optimizer": "muon",
        "schedule": "linear",
        "learning_rate": 0.01,
        "warmup": 50,
        "batch_tokens": 1024,
        "updates": 2000,
        "validate_every": 2000,
    },
    "decoding": {"beam": 4, "length_penalty": 1.2},
    "split": "test",
}
SMOKE = {
    "corpus": "django-de",
    "names": [10],
    "recipe": DEFAULTS["recipe"] | {"width": 16, "warmup": 2, "updates": 4, "validate_every": 4},
    "decoding": {"beam": 1, "max_length": 8},
}


class Settings(Section):
    corpus: Parallel
    names: Grid[Annotated[int, Field(ge=len(LENGTHS), le=25_000)]]  # in training; each count is a model
    subwords: Subwords
    recipe: Recipe
    decoding: Decoding
    split: Literal["valid", "test"]


def made_up_names(letters: int, count: int) -> list[str]:
    """Return some different names. A longer list starts with a shorter one."""
    generator, names = random.Random(letters), dict[str, None]()
    while len(names) < count:
        syllables = (generator.choice(CONSONANTS) + generator.choice(VOWELS) for _ in range(letters // 2))
        names["".join(syllables).capitalize()] = None
    return list(names)


def name_lists(names: int) -> dict[tuple[str, int], list[str]]:
    """Return the seen and the unseen names of each length, if training has so many `names` in all."""
    lists = {}
    for letters in LENGTHS:
        drawn = made_up_names(letters, UNSEEN + names // len(LENGTHS))
        lists["seen", letters], lists["unseen", letters] = drawn[UNSEEN:], drawn[:UNSEEN]
    return lists


def with_speakers(
    pairs: Iterable[tuple[str, str]], split: str, names: int, script: str
) -> Iterator[tuple[str, str]]:
    """Put a name in front of each pair. The lists take turns, and so do the names of a list."""
    lists = [each for (kind, _), each in name_lists(names).items() if kind == "seen" or split != "train"]
    for (source, target), speakers in zip(pairs, cycle([cycle(each) for each in lists])):
        name = next(speakers)
        target = f"{name}: {target}"
        yield f"{name}: {source}", cyrtranslit.to_cyrillic(target, "sr") if script == "Cyrillic" else target


def evaluations(registry: Registry, settings: Settings, seed: int) -> Steps:
    steps = {}
    for names, script in product(settings.names, SCRIPTS):
        corpus = Rewritten.of(settings.corpus, registry.rewriter("speakers", names=names, script=script))
        ids = Encoded.alone(corpus, settings.subwords)
        train, valid = DatasetView.of(ids, "train"), DatasetView.of(ids, "valid", limit=100)
        model, test = Model((train,), (valid,), settings.recipe, seed), DatasetView.of(ids, settings.split)
        steps[names, script] = Evaluation(model, (("test", test),), settings.decoding, ("chrf",))
    return steps


def speaker(sentence: str) -> str:
    return sentence.partition(":")[0]


def with_name_columns(scored: Scored, names: int) -> Scored:
    """Note for each sentence whether its name is right, how long it is, and whether training had it."""
    seen = {name for (kind, _), each in name_lists(names).items() if kind == "seen" for name in each}
    scored.derived(
        "is_right", lambda: map(str.__eq__, map(speaker, scored["output"]), map(speaker, scored["target"]))
    )
    scored.derived("letters", lambda: (len(speaker(source)) for source in scored["source"]))
    scored.derived("is_seen", lambda: (speaker(source) in seen for source in scored["source"]))
    return scored


def rows(settings: Settings, summaries: Summaries) -> Rows:
    for (names, script), summary in summaries.items():
        scored = with_name_columns(Scored.of(summary), names)
        for kind, letters in product(("seen", "unseen"), LENGTHS):
            group = scored.where("letters", letters.__eq__).where("is_seen", (kind == "seen").__eq__)
            keys = {"training_names": names, "script": script, "name": kind, "letters": letters}
            yield keys, {"name_accuracy": share_of(group["is_right"])} | estimates(group, ["chrf"])


VIEW = Lines(
    x="letters",
    metrics=("name_accuracy",),
    hue=("script",),
    dashes="name",
    columns="training_names",
    labels={
        "letters": "Letters in the name",
        "name_accuracy": "Names written correctly (%)",
        "script": "Script of the target",
        "training_names": "Names in training",
    },
)


def register(registry: Registry) -> None:
    def defaults(preset: str) -> dict:
        return DEFAULTS | SMOKE if preset == "smoke" else DEFAULTS

    title = "seen and unseen names, copied or written in another script"
    steps = partial(evaluations, registry)
    target = Target("transliteration", title, steps, rows, VIEW, intervals=("name_accuracy", "chrf"))
    registry.add_rewriter("speakers", with_speakers)
    registry.add_study("transliteration", lambda: Study(Settings, [target], defaults=defaults))
