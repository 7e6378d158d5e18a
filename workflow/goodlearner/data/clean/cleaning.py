"""Turns a corpus's sources into plain splits, and counts what was dropped."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

from goodlearner.core.descriptions.corpora import SPLITS, Cleaned
from goodlearner.core.descriptions.sources import File, Source
from goodlearner.core.errors import UserError, warn
from goodlearner.core.files import Json
from goodlearner.core.storage import checksum, location
from goodlearner.core.workspace import Workspace
from goodlearner.data.clean.oddities import SAMPLED_PAIRS, oddities, refuse_swapped
from goodlearner.data.read.formats import rows_in
from goodlearner.data.read.opening import label
from goodlearner.data.sampling import position
from goodlearner.data.texts import REFERENCES, TextWriter, read_text, write_text

Row = tuple[str, ...]
HELD_OUT = SPLITS[1:]
# A missing split takes this share of the training text, up to about this many pairs.
DEFAULT_SHARE, DEFAULT_PAIRS = 0.05, 2000
MOST_PAIRS_COMPARED, NOTABLE_SHARE = 1_000_000, 0.01  # for the warning of near-duplicates


@dataclass
class Counts:
    read: int = 0
    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)


def rows_of(source: Source, languages: tuple[str, ...]) -> Iterator[Row]:
    """Yield a source's rows, except for any blank ones at its end."""
    blanks = 0
    for row in rows_in(source, languages):
        if any(row):
            yield from [("",) * len(row)] * blanks
            yield row
            blanks = 0
        else:
            blanks += 1


def files_of(source: Source) -> str:
    return " and ".join(sorted({label(file) for file in source.parts(File)}))


def looked_over(rows: Iterator[Row], source: Source, corpus: Cleaned) -> Iterator[Row]:
    """Pass the rows on, after checking a sample of a user's own file for swapped or tokenised sides."""
    head = list(islice(rows, SAMPLED_PAIRS))
    if (whole := [row for row in head if all(row)]) and any(file.path for file in source.parts(File)):
        refuse_swapped(whole, corpus.spoken_as, files_of(source))
        for oddity in oddities(whole, corpus.spoken_as, files_of(source)):
            warn(oddity)
    return chain(head, rows)


def sound_rows(corpus: Cleaned, split: str, counts: Counts, excluded: set[str]) -> Iterator[Row]:
    for source in getattr(corpus, split):
        rows = rows_of(source, corpus.languages)
        for number, row in enumerate(looked_over(rows, source, corpus) if corpus.spoken_as else rows, 1):
            counts.read += 1
            row = row if split == "test" else row[: len(corpus.languages)]  # without further references
            if not all(row[: len(corpus.languages)]):
                fault, problem = "empty", "has an empty side"
            elif max(map(len, row)) > corpus.max_characters:
                fault, problem = "too_long", f"is longer than `max_characters` ({corpus.max_characters})"
            elif row[0] in excluded:
                fault, problem = "in_parallel_text", "is also in the parallel text"
            else:
                yield row
                continue
            if split == "test":
                files = files_of(source)
                raise UserError(f"{files}: test pair {number} {problem}. Test pairs are never skipped.")
            counts.dropped[fault] += 1


def default_share(pairs: int) -> float:
    return min(DEFAULT_SHARE, DEFAULT_PAIRS / max(pairs, 1))


def shares_to_take(corpus: Cleaned) -> dict[str, float]:
    missing, given = [split for split in corpus.splits if not getattr(corpus, split)], dict(corpus.shares)
    if all(split in given for split in missing):
        return {split: given[split] for split in missing}
    pairs = sum(1 for source in corpus.train for _ in rows_of(source, corpus.languages))
    return {split: given.get(split, default_share(pairs)) for split in missing}


def destination(sentence: str, shares: dict[str, float]) -> str:
    """Return the split that a sentence goes to, by its hash.

    Each held-out split owns a third of the hashes, and takes its share from the start of that third.
    """
    third, offset = divmod(3 * position(sentence, "split"), 1)
    split = HELD_OUT[int(third)]
    return split if offset < 3 * shares.get(split, 0) else "train"


def splitter_of(corpus: Cleaned, workspace: Workspace) -> Callable[[str], str]:
    """Return the function that assigns a sentence of the training sources to a split."""
    if corpus.partition:
        from goodlearner.data.clean.groups import key_of

        held_out = workspace.summary(corpus.partition)
        taken = [split for split in corpus.splits if not getattr(corpus, split)]
        if all(held_out[split] for split in taken):
            splits = {key: split for split in taken for key in held_out[split]}
            return lambda sentence: splits.get(key_of(sentence), "train")
        warn(
            f"`{corpus.name}` has too few groups of near-duplicates to hold any out, so single sentences "
            "are. That flatters the scores. Give `valid:` and `test:`, or raise `shares:`."
        )
    shares = shares_to_take(corpus)
    return partial(destination, shares=shares) if shares else lambda sentence: "train"


def sentences_to_avoid(corpus: Cleaned, workspace: Workspace) -> set[str]:
    if not corpus.disjoint_from:
        return set()
    folder, splits = workspace.folder(corpus.disjoint_from), workspace.summary(corpus.disjoint_from)
    names = (f"{split}.{corpus.languages[0]}" for split in SPLITS if split in splits)
    return {line for name in names for line in read_text(folder, name)}


def forms_of(corpus: Cleaned) -> list[Callable[[str], str]]:
    """Return, for each language, the function that gives a sentence its stored form, such as lower case."""
    if not corpus.lowercase_tokens:
        return [str] * len(corpus.languages)
    from goodlearner.data.encode.moses import lowercase_tokens  # sacremoses is slow to import

    return [lowercase_tokens(corpus.spoken(language).code) for language in corpus.languages]


def explain_empty(corpus: Cleaned, split: str, counts: Counts) -> str:
    if not getattr(corpus, split):
        return (
            f"`{corpus.name}` is too small to take a {split} split from. Give `{split}:`, or raise `shares:`."
        )
    files = ", ".join(sorted({label(file) for each in getattr(corpus, split) for file in each.parts(File)}))
    if any(getattr(source, "id_pattern", None) for source in getattr(corpus, split)) and not counts.read:
        return f"no row of {files} matches the `id_pattern` of `{corpus.name}`; the log counts the ids"
    return (
        f"no {split} text of `{corpus.name}` is left: {counts.read} line(s) read from {files}, "
        f"dropped {dict(counts.dropped) or 'none'}"
    )


def overlap_warning(corpus: Cleaned, summary: Json) -> str:
    overlap, tested = summary["test_sentences_in_train"], summary["test"]["kept"]
    return f"{overlap} of the {tested} test sentences of `{corpus.name}` are also in training"


def warn_of_near_duplicates(corpus: Cleaned, exact: int, workspace: Workspace) -> None:
    from goodlearner.data.near_duplicates import near_duplicates

    folder, language = workspace.folder(corpus), corpus.languages[0]
    near = near_duplicates(
        list(read_text(folder, f"test.{language}")), lambda: read_text(folder, f"train.{language}")
    )
    if sum(near) - exact >= max(1, NOTABLE_SHARE * len(near)):
        warn(
            f"{sum(near)} of the {len(near)} test sentences have a near-duplicate in the training set, which "
            "flatters every score. A `test` split from other documents avoids that."
        )


def run(corpus: Cleaned, workspace: Workspace) -> Json:
    split_of, excluded = splitter_of(corpus, workspace), sentences_to_avoid(corpus, workspace)
    counts = {split: Counts() for split in corpus.splits}
    key, (low, high), references, forms = corpus.key_side, corpus.portion, [], forms_of(corpus)
    for language in (language.code for language in corpus.spoken_as if language.is_private):
        warn(
            f"`{language}` is not the code of a known language. BLEU takes its words to be parted by spaces."
        )
    test_sources: Counter[str] = Counter()
    trained_on = set()
    named: dict[str, str] = {}  # the split of each source that a named test or validation set has

    writers = {
        split: [TextWriter(workspace.folder(corpus), f"{split}.{language}") for language in corpus.languages]
        for split in counts
    }
    for split in reversed(counts):  # the training text last, to look for test sentences in it
        for row in sound_rows(corpus, split, counts[split], excluded):
            if split in ("valid", "test") and corpus.shields_named_splits:
                named.setdefault(row[0], split)
            elif split == "train" and row[0] in named:
                counts[split].dropped[f"in_{named[row[0]]}"] += 1
                continue
            into = split_of(row[key]) if split == "train" else split
            if into == "train" and high - low < 1 and not low <= position(row[key], "portion") < high:
                counts[split].dropped["outside_portion"] += 1
                continue
            if into != split:
                counts[split].dropped[f"taken_for_{into}"] += 1
                counts[into].read += 1
            if into == "test":
                test_sources[row[0]] += 1
                references.append("\t".join(map(forms[-1], filter(None, row[len(corpus.languages) :]))))
            elif into == "train" and row[0] in test_sources:
                trained_on.add(row[0])
            counts[into].kept += 1
            for writer, form, sentence in zip(writers[into], forms, row, strict=False):
                writer.add(form(sentence))
    for split, count in counts.items():
        if not count.kept:
            raise UserError(explain_empty(corpus, split, count))
        for writer in writers[split]:
            writer.flush()

    if any(references):
        write_text(workspace.folder(corpus), REFERENCES, references)

    overlap = sum(test_sources[sentence] for sentence in trained_on)
    checksums = {label(file): checksum(location(file)) for file in corpus.parts(File)}
    summary: Json = {split: vars(count) for split, count in counts.items()}
    summary |= {"test_sentences_in_train": overlap, "files": dict(sorted(checksums.items()))}
    if repeated := sum(counts["train"].dropped[f"in_{split}"] for split in ("valid", "test")):
        print(f"dropped {repeated} training pairs whose source is in the test or validation set")
    if overlap:
        warn(overlap_warning(corpus, summary), lasting=False)
    if corpus.spoken_as and "test" in counts and counts["train"].kept <= MOST_PAIRS_COMPARED:
        warn_of_near_duplicates(corpus, overlap, workspace)
    return summary
