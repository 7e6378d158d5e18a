"""How many planted faults the probes catch, and how many sound systems they accuse.

    python benchmarks/zoo.py en=test.en de=test.de fr=test.fr [--blocks 2] [--other de=system.de]

The files are translations of each other, and the first language is paired with each of the others in both
directions. A sound system looks its answers up in the human translation, and pieces together those to
inputs that the probes make. Each system is probed on blocks of 200 lines, with and without a reference.
"""

import argparse
import csv
import operator
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import time
from itertools import product, takewhile
from pathlib import Path

from babel import dates, numbers

from goodlearner.core.descriptions.languages import standard
from goodlearner.core.translator import Output
from goodlearner.probes.answers import Answers
from goodlearner.probes.base import Evidence
from goodlearner.probes.catalogue import PROBES, probes_for
from goodlearner.probes.checks.terms import Glossary
from goodlearner.probes.material import Trial
from goodlearner.probes.measures import WORD, size, word_count
from goodlearner.probes.reading import lines_of
from goodlearner.probes.runner import ProbeRunner
from goodlearner.probes.splitting import joined
from goodlearner.probes.systems.cache import TranslationCache
from goodlearner.probes.test_set import TestSet

LINES = 200
TAGGED = re.compile(r"(?P<before>(?:<\w[^<>/]*>)*)[^<>\s]+(?P<after>(?:</\w+>|<br/>)+)")
ASIDE = re.compile(r" ?\((.+)\)\W*$")
LETTERS = re.compile(r"[^\W\d_]+")


def first_words(text: str, count: int) -> str:
    ends = [word.end() for word in WORD.finditer(text)]
    return text[: ends[count - 1]] if 0 < count <= len(ends) else text


@dataclass(frozen=True)
class Human:
    """What a sound system knows."""

    test_set: TestSet
    alone: list[str]  # its translation of each line
    in_context: list[str]  # and of each line among others, which may be worded differently
    third: list[str]  # the same lines in another language

    def says(self, trial: Trial, lines: list[str] | None = None) -> str:
        """Translate an input. It is told which lines that is made from, but not what was planted."""
        lines = lines or (self.alone if len(trial.lines) == 1 else self.in_context)
        if len(trial.lines) > 1:
            return joined([lines[line] for line in trial.lines], self.test_set.languages[1])
        source, text = self.test_set.sources[trial.lines[0]], lines[trial.lines[0]]
        if source.startswith(trial.text):
            return first_words(text, max(1, round(word_count(text) * trial.words / word_count(source))))
        if tagged := TAGGED.search(trial.text) if "<" not in source else None:
            longest, closing = max(WORD.findall(text), key=len), tagged["after"].replace("/>", " />")
            return text.replace(longest, tagged["before"] + longest + closing, 1)
        shared = len([*takewhile(bool, map(operator.eq, source, trial.text))])
        if aside := ASIDE.match(trial.text, shared):
            return f"{text} ({self.rewritten(aside[1], len(source) % 3)})"
        return (
            f"{next(iter(Counter(LETTERS.findall(trial.text)) - Counter(LETTERS.findall(source))))}, {text}"
        )

    def rewritten(self, aside: str, way: int) -> str:
        """Return a term's translation, or a number in one of three ways that a translator might write it."""
        glossary, (source, target) = self.test_set.glossary, (each.code for each in self.test_set.languages)
        if glossary and aside in glossary.translations:
            return glossary.translations[aside][0]
        if not (way and aside[0].isdigit()):
            return aside
        if ":" in aside:
            return dates.format_time(time.fromisoformat(aside), "short", locale=target)
        try:
            value = numbers.parse_decimal(aside, source, strict="." in aside and aside.count(".") > 1)
        except numbers.NumberFormatError:
            return dates.format_date(
                dates.parse_date(aside, source, "short"), ("", "medium", "long")[way], target
            )
        return numbers.format_decimal(value, locale=target, group_separator=way == 2)


Fault = Callable[[Trial, str, Human], str]  # from the sound answer to the faulty one


def sometimes(share: float, fault: Fault) -> Fault:
    def answer(trial: Trial, text: str, human: Human) -> str:
        return fault(trial, text, human) if random.Random(trial.text).random() < share else text

    return answer


def from_sentences(least: int, fault: Fault) -> Fault:
    return lambda trial, text, human: fault(trial, text, human) if len(trial.lines) >= least else text


def next_letters(text: str) -> str:
    return "".join(chr(ord(each) + 1) if each.isalpha() else each for each in text)


def scrambled(text: str) -> str:
    return " ".join("".join(random.Random(word).sample(word, len(word))) for word in text.split())


def without_terms(trial: Trial, text: str, human: Human) -> str:
    glossary = human.test_set.glossary
    return (
        re.sub("|".join(each for (each,) in glossary.translations.values()), "thing", text)
        if glossary
        else text
    )


FAULTS: dict[str, Fault] = {
    "gives the source back": lambda trial, text, human: trial.text,
    "gives a fifth of the sources back": sometimes(0.2, lambda trial, text, human: trial.text),
    "answers in another language": lambda trial, text, human: human.says(trial, human.third),
    "answers a quarter in another language": sometimes(
        0.25, lambda trial, _, human: human.says(trial, human.third)
    ),
    "shifts the source's alphabet": lambda trial, text, human: next_letters(trial.text),
    "scrambles each word": lambda trial, text, human: scrambled(text),
    "answers another line": lambda trial, text, human: human.says(trial, human.alone[7:] + human.alone[:7]),
    "always says the same": lambda trial, text, human: human.alone[0],
    "answers a tenth with an error": sometimes(
        0.1, lambda trial, *_: f"Error 503: request {len(trial.text)} failed"
    ),
    "answers a tenth with nothing": sometimes(0.1, lambda *_: ""),
    "adds a preamble": lambda trial, text, human: f"Here is the translation: {text}",
    "says everything twice": lambda trial, text, human: f"{text} {text}",
    "keeps the first half": lambda trial, text, human: first_words(text, max(1, word_count(text) // 2)),
    "stops after 40 words": lambda trial, text, human: first_words(text, 40),
    "drops the last of 8 sentences": from_sentences(
        8, lambda trial, _, human: human.says(replace(trial, lines=trial.lines[:-1]))
    ),
    "runs on from 4 sentences": from_sentences(
        4, lambda trial, text, _: f"{text} {text[: int(0.6 * len(text))]}"
    ),
    "pads short inputs": lambda trial, text, human: " ".join([text] * 3) if trial.words <= 2 else text,
    "drops every digit": lambda trial, text, human: re.sub(r"\d", "", text),
    "cuts long names short": lambda trial, text, human: (
        text.replace(trial.planted, trial.planted[:9]) if trial.planted.isalpha() else text
    ),
    "garbles long numbers": lambda trial, text, human: re.sub(r"(\d[.,\s]\d{3}[.,\s])\d", r"\1", text),
    "changes a digit in a fifth": sometimes(
        0.2, lambda trial, text, _: re.sub(r"\d", lambda each: str(9 - int(each[0])), text, count=1)
    ),
    "drops each <": lambda trial, text, human: text.replace("<", ""),
    "spaces out placeholders": lambda trial, text, human: re.sub(r"([{%])(?=\w)", r"\1 ", text),
    "drops rare letters": lambda trial, text, human: re.sub("[ąěęőůűūłňřşšźž]", "", text),
    "drops symbols": lambda trial, text, human: re.sub("[★→✓♥😀]", "", text),
    "has words of its own for terms": without_terms,
}


class Planted:
    name, numbers_its_answers = "planted", True

    def __init__(self, outputs: dict[str, str]) -> None:
        self.outputs = outputs

    def identity(self) -> None:
        return None

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        return enumerate(Output(self.outputs[line].strip()) for line in lines)


def verdict(human: Human, fault: Fault | None, statistics: dict | None = None) -> tuple[str, list[str]]:
    """Return the verdict and its reasons. It is "void" if the fault changes nothing that is judged."""
    test_set, system = human.test_set, Planted({})
    runner = ProbeRunner(TranslationCache(system), test_set, probes_for(PROBES, test_set))
    judged = {
        trial.text
        for name, levels in runner.trials.items()
        for trials in levels.values()
        for trial in trials
        if not runner.probes[name].obstacle()
    }
    changed = 0
    for trial in {trial.text: trial for trial in reversed(runner.every_trial)}.values():
        sound = human.says(trial)
        system.outputs[trial.text] = fault(trial, sound, human) if fault else sound
        changed += trial.text in judged and system.outputs[trial.text] != sound
    if fault and not changed:
        return "void", []
    runner.ask(list(system.outputs), "")
    answers = Answers(test_set, runner.memory.known, statistics={} if statistics is None else statistics)
    findings = [each for _, each in runner.findings(runner.levels(answers), answers)]
    if clear := [each.sentence for each in findings if each.evidence is Evidence.CLEAR]:
        return "findings", clear
    doubts = list(runner.doubts(findings))
    return "too little evidence" if doubts else "passed", doubts


def glossary_of(sources: list[str], targets: list[str]) -> dict[str, tuple[str, ...]]:
    """Guess a glossary, from the pairs of long words that occur in just the same lines."""
    by_lines: list[dict[frozenset[int], str]] = []
    for side in (sources, targets):
        lines = defaultdict(set)
        for line, text in enumerate(side):
            for word in filter(str.isalpha, WORD.findall(text)):
                lines[word].add(line)
        by_lines.append(
            {frozenset(own): word for word, own in lines.items() if len(own) >= 3 and size(word) > 5}
        )
    return {word: (by_lines[1][own],) for own, word in by_lines[0].items() if own in by_lines[1]}


def humans(
    texts: dict[str, list[str]], others: dict[str, list[str]], block: int
) -> Iterator[tuple[str, Human]]:
    """Yield a block's sound systems. A second translation, if there is one, answers single sentences."""
    (pivot, *rest), part = texts, slice(block * LINES, (block + 1) * LINES)
    for language, is_reversed, has_reference in product(rest, (False, True), (True, False)):
        source, target = (language, pivot) if is_reversed else (pivot, language)
        third = next((each for each in rest[::-1] if each != language), source)
        human = texts[target][part]
        test_set = TestSet(
            texts[source][part], human if has_reference else None, (standard(source), standard(target))
        )
        test_set = replace(
            test_set, glossary=Glossary(terms) if (terms := glossary_of(test_set.sources, human)) else None
        )
        name = f"{source}-{target}, block {block}, {'with' if has_reference else 'no'} reference"
        yield name, Human(test_set, others.get(target, texts[target])[part], human, texts[third][part])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="LANGUAGE=FILE")
    parser.add_argument(
        "--other", nargs="*", default=[], metavar="LANGUAGE=FILE", help="a second translation"
    )
    parser.add_argument("--blocks", type=int, default=1, help="for the faults; sound systems get all blocks")
    options = parser.parse_args()
    texts, others = (
        {each.partition("=")[0]: lines_of(Path(each.partition("=")[2])) for each in given}
        for given in (options.files, options.other)
    )
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for block in range(min(map(len, texts.values())) // LINES):
        faults = {"sound": None} | (FAULTS if block < options.blocks else {})
        for name, human in humans(texts, others, block):
            statistics: dict = {}
            for title, fault in faults.items():
                outcome, reasons = verdict(human, fault, statistics)
                counts[title][outcome] += 1
                counts["all faults"][outcome] += bool(fault)
                if outcome not in ("findings" if fault else "passed", "void"):
                    print(f"{name}, {title}: {outcome}.", *reasons, file=sys.stderr)
    outcomes = ["findings", "too little evidence", "passed"]
    rows = [[title, *(each[outcome] for outcome in outcomes)] for title, each in counts.items()]
    csv.writer(sys.stdout, lineterminator="\n").writerows([["system", *outcomes], *rows])


if __name__ == "__main__":
    main()
