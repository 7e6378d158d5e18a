"""The steps that turn raw text into model input: cleaning, tokenising, learning subwords and encoding."""

from dataclasses import dataclass, field
from typing import Literal

from goodlearner.core.descriptions.languages import Language
from goodlearner.core.descriptions.sources import Aligned, Source, Strings, TableSource
from goodlearner.core.descriptions.steps import Description, Step, cached_by_identity

SPLITS = ("train", "valid", "test", "holdout")


def reads_localisation_files(step: Step) -> bool:
    """Tell whether a step reads a PO, XLIFF or TMX file, or an archive that may hold one."""
    return any(table.format in ("po", "xliff", "xml", "zip") for table in step.parts(TableSource))


def edits_strings(step: Step) -> bool:
    """Tell whether a step is made from the generated string-editing tasks rather than from real text."""
    return any(any(each.parts(Strings)) for each in step.ancestors.values())


@dataclass(frozen=True)
class Corpus(Step, kind="Corpus"):
    """A step that writes plain text, one file for each split and language."""

    summary = "stats.json"
    name: str
    languages: tuple[str, ...]

    @property
    def slug(self) -> str:
        return f"{self.name}-text"

    def spoken(self, language: str) -> Language:
        return spoken_in(self, language)


@dataclass(frozen=True)
class Pool(Description, kind="Pool"):
    """The training text of one corpus, from which its missing validation and test splits are taken."""

    languages: tuple[str, ...]
    side: int  # the language whose sentence names a pair in every corpus
    train: tuple[Source, ...]
    shares: tuple[tuple[str, float], ...]  # a split that is not here takes the default
    max_characters: int


@dataclass(frozen=True)
class Partition(Step, kind="Partition"):
    """Groups the near-duplicate sentences of some corpora, so that a group is held out as a whole."""

    summary = "partition.json"
    verb = "Grouping"
    has_data_files = False

    pools: tuple[Pool, ...]

    @property
    def slug(self) -> str:
        return "near-duplicates"

    @property
    def methods(self) -> list[str]:
        return ["Partition", *(["Partition.localisation"] if reads_localisation_files(self) else [])]


@dataclass(frozen=True)
class Cleaned(Corpus, kind="Cleaned"):
    """A corpus read from its sources. A split without sources is taken from the training text."""

    train: tuple[Source, ...]
    valid: tuple[Source, ...] = ()
    test: tuple[Source, ...] = ()
    holdout: tuple[Source, ...] = ()
    shares: tuple[tuple[str, float], ...] = ()
    max_characters: int = 4000
    disjoint_from: Corpus | None = None
    spoken_as: tuple[Language, ...] = ()  # its languages; none under `text_edition: 1`
    partition: Partition | None = None  # without one, each sentence is held out by its own hash
    portion: tuple[float, float] = (0.0, 1.0)  # of the training text, as a range of hashes
    lowercase_tokens: bool = False  # as older papers train and score

    @property
    def methods(self) -> list[str]:
        own = {source.layout for source in self.parts(Aligned)}
        if self.shields_named_splits:
            own.add("named_splits")
        if any(self.parts(TableSource)):
            own.add("tables")
        if reads_localisation_files(self):
            own.add("localisation")
        return ["Cleaned", *(f"Cleaned.{each}" for each in own)]

    @property
    def shields_named_splits(self) -> bool:
        """Whether training pairs are dropped if their source is also in the user's test or
        validation file.
        """
        return bool(self.spoken_as and (self.valid or self.test))

    @property
    def splits(self) -> list[str]:
        by_default = SPLITS if len(self.languages) > 1 else SPLITS[:2]
        shares = dict(self.shares)
        return [split for split in SPLITS if getattr(self, split) or shares.get(split, split in by_default)]

    @property
    def key_side(self) -> int:
        """The index of the language whose sentence decides which split a pair goes to.

        It is English if the corpus has that, so that no test sentence is trained on in another language pair.
        """
        codes = [self.spoken(language).code for language in self.languages]
        return codes.index("en") if "en" in codes else 0

    @property
    def pool(self) -> Pool | None:
        """The text that its validation or test split is taken from, or None if it takes neither from
        training.
        """
        taken = {split for split in self.splits if not getattr(self, split)}
        if len(self.languages) == 1 or taken.isdisjoint({"valid", "test"}):
            return None
        shares = dict(self.shares) | {split: 0.0 for split in SPLITS[1:] if split not in taken}
        return Pool(
            self.languages, self.key_side, self.train, tuple(sorted(shares.items())), self.max_characters
        )


def spoken_in(step: Step, language: str) -> Language:
    """Return the standard form of a language code, as the corpus that `step` is made from has recorded it."""
    for corpus in (step, *step.ancestors.values()):
        if isinstance(corpus, Cleaned) and corpus.spoken_as and language in corpus.languages:
            return corpus.spoken_as[corpus.languages.index(language)]
    return Language(language)


@dataclass(frozen=True)
class Tokenized(Step, kind="Tokenized"):
    summary = "tokens.json"
    verb = "Tokenising"
    corpus: Corpus
    moses: bool
    exact: bool = False  # words are not escaped

    @property
    def slug(self) -> str:
        return f"{self.corpus.name}-tokens"


@dataclass(frozen=True)
class Subwords(Description, kind="Subwords"):
    method: Literal["lossless", "bpe", "sentencepiece", "words"]
    size: int = field(default=0, metadata={"ge": 0, "le": 10**6})  # merges; for `sentencepiece`, pieces
    moses: bool = False

    @property
    def takes_exact_words(self) -> bool:
        return self.method == "lossless" and not self.moses

    @cached_by_identity
    def words_of(self, corpus: Corpus) -> Tokenized:
        return Tokenized(corpus, self.moses, self.takes_exact_words)


@dataclass(frozen=True)
class Vocabulary(Step, kind="Vocabulary"):
    """Learns the subwords and their ids from all languages of some training texts."""

    summary = "vocabulary.json"
    verb = "Learning"
    texts: tuple[Tokenized, ...]
    subwords: Subwords
    tags: tuple[str, ...] = ()  # languages that get a target-language tag

    @classmethod
    @cached_by_identity
    def of(cls, *corpora: Corpus, subwords: Subwords, tags: tuple[str, ...] = ()) -> "Vocabulary":
        return cls(tuple(map(subwords.words_of, corpora)), subwords, tags)

    @property
    def slug(self) -> str:
        return f"{self.texts[0].corpus.name}-vocabulary"


@dataclass(frozen=True)
class Ids(Step, kind="Ids"):
    """A step that writes a corpus as arrays of subword ids."""

    summary = "ids.json"
    verb = "Encoding"

    @property
    def name(self) -> str:
        raise NotImplementedError

    @property
    def languages(self) -> tuple[str, ...]:
        raise NotImplementedError

    def vocabulary(self, language: str) -> Vocabulary:
        raise NotImplementedError

    def spoken(self, language: str) -> Language:
        return spoken_in(self, language)

    @property
    def slug(self) -> str:
        return f"{self.name}-ids"


@dataclass(frozen=True)
class Encoded(Ids, kind="Encoded"):
    tokens: Tokenized
    vocabularies: tuple[Vocabulary, ...]  # one a language

    @classmethod
    @cached_by_identity
    def of(cls, corpus: Corpus, *vocabularies: Vocabulary) -> "Encoded":
        """Encode `corpus` with one joint vocabulary, or with one for each of its languages."""
        each = vocabularies * len(corpus.languages) if len(vocabularies) == 1 else vocabularies
        return cls(each[0].subwords.words_of(corpus), each)

    @classmethod
    def alone(cls, corpus: Corpus, subwords: Subwords) -> "Encoded":
        """Encode `corpus` with a joint vocabulary that is learned from it alone."""
        return cls.of(corpus, Vocabulary.of(corpus, subwords=subwords))

    @property
    def corpus(self) -> Corpus:
        return self.tokens.corpus

    @property
    def name(self) -> str:
        return self.corpus.name

    @property
    def languages(self) -> tuple[str, ...]:
        return self.corpus.languages

    def vocabulary(self, language: str) -> Vocabulary:
        return self.vocabularies[self.languages.index(language)]
