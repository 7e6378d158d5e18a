"""Estimates how large a step's data is, before any of it has been read."""

from goodlearner.core.descriptions.corpora import Cleaned, Corpus, Encoded, Partition, Tokenized
from goodlearner.core.descriptions.data import Concatenated, DatasetView, InBins, Substituted, WithoutEntities
from goodlearner.core.descriptions.derived import Bridged, Rewritten
from goodlearner.core.descriptions.models import BackTranslated
from goodlearner.core.descriptions.sources import Catalogues, Columns, File, Source, Strings, TableSource
from goodlearner.core.descriptions.steps import Step

LINES_IN_A_WHEEL, LINES_IN_A_DOWNLOAD = 3_000, 50_000  # unless the manifest says
HELD_OUT = 1_000  # pairs in a validation or test set of unknown size
MATCHING_AN_ID, IN_A_BIN = 1 / 200, 1 / 5
PAIRS_IN_A_SHARD, MOST_SHARDS = 100_000, 64


def lines_in(source: Source) -> int:
    if isinstance(source, Strings):
        return source.sizes[source.sample]
    if isinstance(source, Catalogues):
        return LINES_IN_A_WHEEL * len(source.wheels)
    return max(file.lines if file.path or file.lines else LINES_IN_A_DOWNLOAD for file in source.parts(File))


def pairs_in(corpus: Corpus) -> int:
    match corpus:
        case Cleaned():
            shares = (
                MATCHING_AN_ID if isinstance(each, Columns | TableSource) and each.id_pattern else 1
                for each in corpus.train
            )
            lines = sum(lines_in(source) * share for source, share in zip(corpus.train, shares, strict=True))
            return round(lines * (corpus.portion[1] - corpus.portion[0]))
        case WithoutEntities():
            return pairs_in(corpus.entities.corpus)
        case Rewritten():
            return pairs_in(corpus.original)
        case BackTranslated():
            return pairs_of(corpus.text)
    assert isinstance(corpus, Substituted | Bridged), "which have no training text"
    return 0


def pairs_of(text: DatasetView) -> int:
    """Estimate the number of pairs in a training set."""
    whole = pairs_of(text.ids.text) if isinstance(text.ids, Concatenated) else pairs_in(text.corpus)
    return min(round(whole * (IN_A_BIN if isinstance(text.keep, InBins) else 1)), text.limit or whole)


def held_out_pairs(text: DatasetView) -> int:
    named = getattr(text.corpus, text.split, ())
    whole = sum(map(lines_in, named)) if named and all(map(is_counted, named)) else HELD_OUT
    return min(whole, text.limit or whole)


def is_counted(source: Source) -> bool:
    """Tell whether a source's lines are known.

    Those that the manifest gives a download are its training text's, even for a local copy.
    """
    is_own = (file.path and file.lines and not file.name for file in source.parts(File))
    return isinstance(source, Strings) or all(is_own)


def pairs_read(step: Step) -> int:
    """Estimate the number of pairs in all the corpora that a step reads."""
    if isinstance(step, Cleaned):
        return sum(map(lines_in, step.train))
    if isinstance(step, Partition):
        return sum(lines_in(source) for pool in step.pools for source in pool.train)
    if isinstance(step, Tokenized | Encoded):
        return pairs_in(step.corpus)
    return sum(pairs_in(corpus) for corpus in step.ancestors.values() if isinstance(corpus, Cleaned))


def shards(step: Step) -> int:
    """Return the number of jobs that share a step's blocks. It changes no result."""
    if not isinstance(step, Tokenized | Encoded):
        return 1
    return min(MOST_SHARDS, max(1, round(pairs_in(step.corpus) / PAIRS_IN_A_SHARD)))
