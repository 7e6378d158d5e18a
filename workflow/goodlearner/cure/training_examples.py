"""Builds training examples against the faults that `probe` found, from sound pairs of sentences."""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from goodlearner.cure.diagnosis import UNTAUGHT, Diagnosis
from goodlearner.cure.texts import Pair
from goodlearner.engine.methods import augmentation
from goodlearner.engine.methods.pairs import Pair as Ids
from goodlearner.engine.methods.pairs import TransformContext
from goodlearner.engine.spelling import Speller, Words
from goodlearner.probes.kinds.copying import TAGS, Markup, with_aside
from goodlearner.probes.material import Trial
from goodlearner.probes.splitting import joined
from goodlearner.probes.test_set import TestSet

SENTENCES = 12  # in a batch
RUNS = (1, 2, 3, 4, 6, 6, 12, 12)  # sentences in one input
PLANTED, FRAGMENTED = 0.25, 0.1  # shares of the sentences, and of the batches


class WholeWords(Speller):
    """Lets our batch transforms work on plain text. Each word is one id."""

    def __init__(self) -> None:
        self.letters, self.ids = [], dict[str, int]()
        Words.__init__(self, self.letters, "words")
        self.encode = lambda text: [self.id_of(word) for word in text.split()]

    def id_of(self, word: str) -> int:
        if word not in self.ids:
            self.ids[word] = len(self.letters)
            self.letters.append(word)
        return self.ids[word]

    @cached_property
    def syllables(self) -> list[str]:
        starts = {word[:length].lower() for word in self.letters for length in (2, 3)}
        return sorted(each for each in starts if each.isascii() and each.isalpha())


class TrainingExamples:
    """Makes batches of text from sound pairs, against the faults of a diagnosis."""

    def __init__(self, pairs: Sequence[Pair], diagnosis: Diagnosis, test_set: TestSet) -> None:
        self.pairs, self.diagnosis, self.faults, self.test_set = pairs, diagnosis, diagnosis.curable, test_set
        self.random, self.words = random.Random(f"lessons {test_set.seed}"), WholeWords()
        self.context = TransformContext(
            np.random.default_rng(test_set.seed), [], [], spellers=(self.words, self.words)
        )
        for pair in pairs:  # for the syllables of made-up names
            self.ids_of(pair)

    def ids_of(self, pair: Pair) -> Ids:
        return [*self.words.encode(pair[0])], [*self.words.encode(pair[1])]

    def text_of(self, pair: Ids) -> Pair:
        source, target = (
            joined([self.words.letters[each] for each in side], language)
            for side, language in zip(pair, self.test_set.languages, strict=True)
        )
        return source, target

    def new_markup(self, host: str) -> str:
        """Draw an address or a pair of tags. Between tags, NUL stands for the text."""
        probe = Markup(self.test_set)
        levels = self.diagnosis.levels.get("markup") or [each for each in probe.nouns if each not in UNTAUGHT]
        if (level := self.random.choice(levels)) == "tag":
            return self.random.choice(TAGS).format("\0", number=self.random.randrange(1000))
        trial = probe.planted(level, Trial(host, ()), self.random)
        return trial.planted if trial else ""

    def with_planted(self, pair: Pair, fault: str) -> Pair:
        if fault == "names":
            return self.text_of(augmentation.with_name(self.ids_of(pair), self.context))
        planted = self.new_markup(pair[0])
        if not planted or self.diagnosis.unread & {*planted}:
            return pair
        if "\0" not in planted:
            return with_aside(pair[0], planted), with_aside(pair[1], planted)
        # Tags go round a name that both sides have, or else round the whole sentence.
        names = sorted(word for word in {*pair[0].split()} & {*pair[1].split()} if word.istitle())
        inner = (self.random.choice(names),) * 2 if names else pair
        source, target = (
            side.replace(part, planted.replace("\0", part), 1) for side, part in zip(pair, inner, strict=True)
        )
        return source, target

    def fragment(self, pair: Ids) -> Ids:
        """Return the first few words of a pair, since the starts of two sentences match best."""
        count = max(1, len(pair[0]) // self.random.randint(1, 4))
        return augmentation.cut(pair, self.context, count)[0]

    def batch(self, pairs: Sequence[Pair]) -> list[Pair]:
        if "fragments" in self.faults and self.random.random() < FRAGMENTED:
            return [self.text_of(self.fragment(self.ids_of(pair))) for pair in pairs]
        if planted := [fault for fault in ("names", "markup") if fault in self.faults]:
            pairs = [
                self.with_planted(pair, self.random.choice(planted))
                if self.random.random() < PLANTED
                else pair
                for pair in pairs
            ]
        count = self.random.choice(RUNS) if {"length", "joined"} & {*self.faults} else 1
        return [*map(self.text_of, augmentation.joined([*map(self.ids_of, pairs)], self.context, count))]

    def batches(self, count: int) -> Iterator[list[Pair]]:
        """Yield some batches. Each is made from neighbouring sentences, as a document has them."""
        for _ in range(count):
            start = self.random.randrange(max(1, len(self.pairs) - SENTENCES + 1))
            yield self.batch(self.pairs[start : start + SENTENCES])
