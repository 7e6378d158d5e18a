"""The corpora that a plug-in can derive from others: by a function of its own, or by joining two."""

from dataclasses import dataclass

from goodlearner.core.descriptions.corpora import Corpus
from goodlearner.core.descriptions.models import MethodSpec


@dataclass(frozen=True)
class Rewritten(Corpus, kind="Rewritten"):
    """A corpus whose every split has gone through a rewriter from the registry."""

    original: Corpus
    rewriter: MethodSpec

    @classmethod
    def of(cls, original: Corpus, rewriter: MethodSpec) -> "Rewritten":
        return cls(f"{original.name}-{rewriter.name}", original.languages, original, rewriter)


@dataclass(frozen=True)
class Bridged(Corpus, kind="Bridged"):
    """Validation and test pairs between the other languages of two corpora that have one in common.

    Two sentences make a pair if they translate the same sentence of the common language in the same split.
    """

    first: Corpus
    second: Corpus
    common: str

    @classmethod
    def of(cls, first: Corpus, second: Corpus) -> "Bridged":
        shared = set(first.languages) & set(second.languages)
        if len(shared) != 1:
            raise ValueError(f"`{first.name}` and `{second.name}` must have exactly one language in common")
        others = tuple(each for each in (*first.languages, *second.languages) if each not in shared)
        return cls("-".join(others), others, first, second, shared.pop())
