"""`probe`, `compare` and `lint` as Python functions. They write no report, and return one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from goodlearner.core.descriptions.languages import standard
from goodlearner.core.errors import UserError
from goodlearner.core.lines import tidy
from goodlearner.core.translator import Translator
from goodlearner.probes.catalogue import PROBES
from goodlearner.probes.checks.checker import LineChecker
from goodlearner.probes.checks.terms import Glossary
from goodlearner.probes.comparing.comparison import Comparison
from goodlearner.probes.kinds.similarity import highest_cosines
from goodlearner.probes.linting import Linting, faults_named
from goodlearner.probes.meaning.encoder import encoder_named
from goodlearner.probes.reading import make_test_set, refuse_long_lines
from goodlearner.probes.report import Report
from goodlearner.probes.suite import Suite, demanded_probes
from goodlearner.probes.systems.finished import FinishedTranslation, aligned
from goodlearner.probes.systems.function import FunctionTranslator, Translate
from goodlearner.probes.test_set import TestSet

System = Translate | Sequence[str]  # a function, or its finished translations of the sources
Terms = Mapping[str, str | Sequence[str]]  # each term's translation, or all that are right


def tidied(texts: Iterable[str], name: str) -> list[str]:
    lines = None if isinstance(texts, str) else list(texts)
    if lines is None or not all(isinstance(each, str) for each in lines):
        raise UserError(f"`{name}` must be a list of strings")
    return [tidy(each) for each in lines]


def listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def suite_of(
    sources: Iterable[str],
    languages: tuple[str, str],
    references: Iterable[str] | None,
    only: Sequence[str],
    glossary: Terms | None,
    training: Iterable[str] | None,
    encoder: str | None,
    allow: int,
    seed: int,
) -> Suite:
    references = None if references is None else tidied(references, "references")
    test_set = make_test_set(tidied(sources, "sources"), references, languages)
    test_set = replace(
        test_set,
        seed=seed,
        likeness=None if training is None else highest_cosines(test_set.sources, map(tidy, training)),
        glossary=Glossary(glossary) if glossary else None,
        allowed=allow,
    )
    return Suite(test_set, demanded_probes(listed(only), test_set, PROBES), encoder=encoder_named(encoder))


def translator_of(name: str, system: System, test_set: TestSet) -> Translator:
    if callable(system):
        return FunctionTranslator(name, system)
    return FinishedTranslation(name, tidied(system, name), test_set)


def probe(
    translate: System,
    sources: Iterable[str],
    languages: tuple[str, str],
    references: Iterable[str] | None = None,
    *,
    only: Sequence[str] = (),
    glossary: Terms | None = None,
    training: Iterable[str] | None = None,
    encoder: str | None = None,
    allow: int = 0,
    seed: int = 1,
) -> Report:
    """Test a function from a list of strings to a list of their translations.

    The arguments mean what the options of `goodlearner probe` do.
    """
    suite = suite_of(sources, languages, references, only, glossary, training, encoder, allow, seed)
    name = getattr(translate, "__name__", "the translator")
    return Report.of_outcome(name, suite.runner(translator_of(name, translate, suite.test_set)).run())


def compare(
    old: System,
    new: System,
    sources: Iterable[str],
    languages: tuple[str, str],
    references: Iterable[str] | None = None,
    *,
    margin: float = 0.5,
    only: Sequence[str] = (),
    glossary: Terms | None = None,
    training: Iterable[str] | None = None,
    encoder: str | None = None,
    allow: int = 0,
    seed: int = 1,
) -> Report:
    """Tell whether `new` is worse than `old`. Each is a function, or a list of finished translations.

    The report's findings are the regressions.
    """
    suite = suite_of(sources, languages, references, only, glossary, training, encoder, allow, seed)
    first, second = translator_of("old", old, suite.test_set), translator_of("new", new, suite.test_set)
    return Comparison.of(suite.runner(first, second), suite.runner(second, first), margin).report


def lint(
    sources: Iterable[str],
    outputs: Iterable[str],
    languages: tuple[str, str],
    *,
    glossary: Terms | None = None,
    encoder: str | None = None,
    allow: int = 0,
    ignore: Sequence[str] = (),
) -> Report:
    """Check each of some finished translations against its source. The report's `lines` has every fault."""
    if not any(sources := tidied(sources, "sources")):
        raise UserError("`sources` has no text")
    refuse_long_lines(sources, "`sources`")
    checker = LineChecker(
        sources,
        aligned(tidied(outputs, "outputs"), len(sources), "`outputs`"),
        (standard(languages[0]), standard(languages[1])),
        glossary=Glossary(glossary) if glossary else None,
    )
    return Linting(
        "the translation", checker, encoder_named(encoder), allow, faults_named(listed(ignore))
    ).report
