"""Splits the user's text for a cure, and selects the model's own translations that are fit to learn from."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from goodlearner.core.descriptions.languages import Language
from goodlearner.core.errors import UserError
from goodlearner.core.translator import Output
from goodlearner.probes.checks.checker import LineChecker
from goodlearner.probes.checks.text import gist
from goodlearner.probes.kinds.translation import lacks_its_stop
from goodlearner.probes.languages import other_language
from goodlearner.probes.measures import size
from goodlearner.probes.test_set import TestSet, spread

FEWEST_LINES, MOST_HELD_OUT, IDENTIFIED = 240, 208, 100
HELD_OUT_SHARE = 0.2
SHORTEST, LONGEST = 0.8, 1.3  # times the size that the model usually gives
Pair = tuple[str, str]


def only(test_set: TestSet, lines: Iterable[int]) -> TestSet:
    lines, references = list(lines), test_set.references
    sources = [test_set.sources[line] for line in lines]
    references = references and [references[line] for line in lines]
    numbers = test_set.line_numbers and [test_set.line_numbers[line] for line in lines]
    return replace(test_set, sources=sources, references=references, line_numbers=numbers)


def first(test_set: TestSet, count: int) -> TestSet:
    return only(test_set, range(min(count, len(test_set.sources))))


def refuse_wrong_language(lines: Sequence[str], language: Language, option: str) -> None:
    found = Counter(other_language(line, language) for line in spread(lines, IDENTIFIED))
    if 2 * found.pop("", 0) < found.total():
        raise UserError(
            f"`{option}` looks like {found.most_common(1)[0][0]}, not `{language.code}`. Check `--languages`."
        )


def learned_and_held_out(test_set: TestSet) -> tuple[TestSet, TestSet]:
    """Split the text into a part to learn from and its held-out end. A repeated line counts only once."""
    refuse_wrong_language(test_set.sources, test_set.languages[0], "--source")
    if test_set.references:
        refuse_wrong_language(test_set.references, test_set.languages[1], "--reference")
    firsts: dict[str, int] = {}
    for line, text in enumerate(test_set.sources):
        firsts.setdefault(gist(text), line)
    lines = list(firsts.values())
    if len(lines) < FEWEST_LINES:
        raise UserError(
            f"a cure needs {FEWEST_LINES} different sentences, not {len(lines)}. About 2,000 are enough."
        )
    held_out = min(MOST_HELD_OUT, int(HELD_OUT_SHARE * len(lines)))
    return only(test_set, lines[:-held_out]), only(test_set, lines[-held_out:])


def is_whole(source: str, output: Output) -> bool:
    is_cut = output.cause or output.unread or lacks_its_stop(output.text, source)
    return not is_cut and gist(output.text) != gist(source)


def fit_to_teach(
    sources: Sequence[str], outputs: Mapping[str, Output], languages: tuple[Language, Language]
) -> list[Pair]:
    """Return a model's own translations as pairs, without those in which it shows a fault."""
    texts = [outputs[each].text for each in sources]
    checked = zip(sources, texts, LineChecker(sources, texts, languages).faults, strict=True)
    pairs = [
        (source, text) for source, text, faults in checked if not faults and is_whole(source, outputs[source])
    ]
    if not pairs:
        return []
    # Its usual size comes from the shorter sentences, from which it is least likely to drop anything.
    shorter = sorted(pairs, key=lambda pair: size(pair[0]))[: len(pairs) // 2 + 1]
    usual = sorted(size(output) / size(source) for source, output in shorter)[len(shorter) // 2]
    return [pair for pair in pairs if SHORTEST <= size(pair[1]) / size(pair[0]) / usual <= LONGEST]
