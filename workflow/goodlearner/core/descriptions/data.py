"""The datasets that models read: filtered views of an encoded corpus, and corpora derived from others."""

from dataclasses import dataclass, replace
from typing import Literal

from goodlearner.core.descriptions.corpora import Corpus, Encoded, Ids, Vocabulary
from goodlearner.core.descriptions.languages import Language
from goodlearner.core.descriptions.sources import File
from goodlearner.core.descriptions.steps import Description, Step, unhashed

Side = Literal["source", "target"]
SIDES: tuple[Side, ...] = ("source", "target")


@dataclass(frozen=True)
class Bin(Description, kind="Bin"):
    """A length bin. It holds the lengths in (low, high], in subwords and without the end token."""

    low: int
    high: int

    @property
    def name(self) -> str:
        return str(self.high)

    def __contains__(self, length: int) -> bool:
        return self.low < length <= self.high


@dataclass(frozen=True)
class InBins(Description, kind="InBins"):
    side: Side
    bins: tuple[Bin, ...]

    @property
    def slug(self) -> str:
        return f"{self.side}-{'+'.join(bin.name for bin in self.bins)}"


@dataclass(frozen=True)
class ShortWords(Description, kind="ShortWords"):
    """A filter that keeps the pairs in which no word of one side has more than `threshold` subwords."""

    side: Side
    threshold: int

    @property
    def slug(self) -> str:
        return f"{self.side}-words-{self.threshold}"


@dataclass(frozen=True)
class Ranking(Step, kind="Ranking"):
    """Orders the training lines by their similarity to the holdout split, the most similar first."""

    summary = "ranking.json"
    verb = "Ranking"
    corpus: Encoded
    method: Literal["random", "lm", "lm_per_token", "tfidf"]
    language: str | None  # none for the random order, which both sides share
    seed: int = 0  # of the order among equals

    @property
    def slug(self) -> str:
        return "-".join(filter(None, [self.corpus.name, self.method, self.language]))


@dataclass(frozen=True)
class LeastSimilar(Description, kind="LeastSimilar"):
    ranking: Ranking
    removed: int

    @property
    def slug(self) -> str:
        return "-".join(filter(None, [self.ranking.method, self.ranking.language, str(self.removed)]))


@dataclass(frozen=True)
class RandomControl(Description, kind="Control"):
    """A filter that keeps random pairs, as many as the filter `like` does.

    With `lengths_of`, the pairs also have the same lengths on that side.
    """

    like: ShortWords | LeastSimilar
    lengths_of: Side | None
    seed: int

    @property
    def slug(self) -> str:
        return f"{self.like.slug}-control"


LineFilter = InBins | ShortWords | LeastSimilar | RandomControl


@dataclass(frozen=True)
class DatasetView(Description, kind="Text"):
    """Some lines of one split of an encoded corpus, in one direction. It selects by index, and copies
    nothing.

    A language model's view has no source.
    """

    ids: Ids
    split: str
    source: str | None
    target: str
    keep: LineFilter | None = None
    limit: int | None = None  # at most so many lines, evenly spread
    tagged: bool = False  # sources start with the target language's tag
    weight: float = 1.0  # how often an epoch of training has each line

    @classmethod
    def of(cls, ids: Ids, split: str, limit: int | None = None) -> "DatasetView":
        """Return a view of a whole split, from the corpus's first language into its last."""
        source = ids.languages[0] if len(ids.languages) > 1 else None
        return cls(ids, split, source, ids.languages[-1], limit=limit)

    def only(self, keep: LineFilter) -> "DatasetView":
        return replace(self, keep=keep)

    def reversed(self) -> "DatasetView":
        assert self.source
        return replace(self, source=self.target, target=self.source)

    def language(self, side: Side) -> str:
        language = self.source if side == "source" else self.target
        assert language
        return language

    def spoken(self, side: Side) -> Language:
        return self.ids.spoken(self.language(side))

    def vocabulary(self, side: Side) -> Vocabulary:
        return self.ids.vocabulary(self.language(side))

    @property
    def corpus(self) -> Corpus:
        assert isinstance(self.ids, Encoded), "only encoded corpora have plain text"
        return self.ids.corpus

    @property
    def slug(self) -> str:
        is_reversed = self.target != self.ids.languages[-1]
        parts = [self.ids.name, is_reversed and f"into-{self.target}", self.keep and self.keep.slug]
        return "-".join(part for part in parts if part)


@dataclass(frozen=True)
class Concatenated(Ids, kind="Concatenated"):
    """A synthetic corpus of shuffled pairs that are concatenated until their target length lies in `bin`."""

    text: DatasetView
    bin: Bin

    @property
    def name(self) -> str:
        return f"{self.text.slug}-joined-{self.bin.name}"

    @property
    def languages(self) -> tuple[str, ...]:
        return self.text.ids.languages

    def vocabulary(self, language: str) -> Vocabulary:
        return self.text.ids.vocabulary(language)


@dataclass(frozen=True)
class CorpusStatistics(Step, kind="Census"):
    """Counts the sizes and length distributions of some datasets.

    It stops the run, before any training, if one of them is empty.
    """

    summary = "census.json"
    verb = "Counting"
    has_data_files = False
    texts: tuple[tuple[str, DatasetView], ...]
    unigrams: bool = False
    setting: str = unhashed("")  # the one to change when a text is too small

    @property
    def slug(self) -> str:
        return f"{self.texts[0][1].ids.name}-census"


@dataclass(frozen=True)
class CorpusSurvey(Step, kind="Overview"):
    """Measures the lengths in every split, and how much the test split overlaps with the training text."""

    summary = "overview.json"
    verb = "Surveying"
    has_data_files = False
    ids: Encoded

    @property
    def slug(self) -> str:
        return f"{self.ids.name}-overview"


@dataclass(frozen=True)
class Entities(Step, kind="Entities"):
    """Finds the lines of a split that have exactly one named entity, written the same on both sides."""

    summary = "entities.json"
    verb = "Tagging"
    has_data_files = False
    environment = "tagger"
    corpus: Corpus
    split: str
    language: str  # the side that is tagged
    tagger: File | str  # a NameTag model, or the name of a Hugging Face token classifier
    limit: int | None = None
    context_words: tuple[int, int] | None = None  # the fewest and the most without a capital

    @property
    def slug(self) -> str:
        return f"{self.corpus.name}-{self.split}-entities"


@dataclass(frozen=True)
class WithoutEntities(Corpus, kind="WithoutEntities"):
    """A corpus without the training lines that `entities` lists, which are held out for testing."""

    entities: Entities


@dataclass(frozen=True)
class Substituted(Corpus, kind="Substituted"):
    """A test split in which every entity is replaced by a random name of each length in turn."""

    entities: tuple[Entities, ...]
    lengths: tuple[int, ...]
    vocabulary: Vocabulary
    real_names: tuple[str, ...] = ()  # to draw from, in place of random letters
