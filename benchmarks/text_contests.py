"""The contests in turning raw text into ids."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from bench import Bench, Contest
from goodlearner.config.corpora import CorpusEntry, CorpusLibrary, manifest
from goodlearner.core.descriptions.corpora import Cleaned, Encoded, Subwords
from goodlearner.core.descriptions.languages import Language, standard
from goodlearner.core.files import write_lines
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.encode.round_trip import ceiling_bleu
from goodlearner.data.encode.subwords import BPE_CODES, DICTIONARY
from goodlearner.data.encode.words import WordSplitter
from goodlearner.data.texts import read_text
from goodlearner.symbols import END

LANGUAGES = ("en", "cs")
NO_SPLITS = {"valid": 0, "test": 0, "holdout": 0}
SUBWORDS = Subwords("bpe", 30_000, moses=True)
MOSES = "sacremoses -q -l $language -j 1 normalize tokenize -a <raw.$language >tokens.$language"


def corpus_from(**entry: object) -> Cleaned:
    entries = {"real": CorpusEntry.model_validate({"languages": LANGUAGES, "shares": NO_SPLITS} | entry)}
    return CorpusLibrary(entries, {}, edition=1).corpus("real")


def real_pairs(bench: Bench, count: int) -> Cleaned:
    """Software translations into several languages, without those that we tokenise differently on purpose."""
    catalogues = manifest()["corpora"]["software"]["train"]
    origin = corpus_from(
        train=[catalogues | {"language": each} for each in ("cs", "de", "pl", "es", "ru", "nl")]
    )
    bench.make(origin)
    splitter = WordSplitter(Language("cs"), moses=True)
    pairs = zip(
        *(read_text(bench.workspace.folder(origin), f"train.{each}") for each in LANGUAGES), strict=True
    )
    normalize, _ = splitter.tools
    usual = (pair for pair in pairs if not splitter.kept_whole.search(normalize(" ".join(pair))))
    chosen, paths = list(islice(usual, count)), [bench.folder / f"raw.{language}" for language in LANGUAGES]
    assert len(chosen) == count
    for path, lines in zip(paths, zip(*chosen, strict=True), strict=True):
        write_lines(path, lines)
    return corpus_from(train=list(map(str, paths)))


def encode(bench: Bench) -> Contest:
    ids = Encoded.alone(real_pairs(bench, 100_000), SUBWORDS)
    bench.make(*ids.vocabularies)
    vocabulary = bench.workspace.folder(ids.vocabularies[0])
    script = f"""
        for language in en cs; do
          {MOSES}
          subword-nmt apply-bpe -c "$1" <tokens.$language >subwords.$language
        done
        rm -rf bin
        fairseq-preprocess -s en -t cs --trainpref subwords --joined-dictionary --srcdict "$2" --destdir bin
    """

    def check() -> str:
        for language in LANGUAGES:
            ours = Sentences(bench.workspace.folder(ids) / f"train.{language}")
            stock = np.fromfile(Path(bench.folder, f"bin/train.en-cs.{language}.bin"), np.uint16)
            assert np.array_equal(np.insert(ours.ids, ours.starts + ours.lengths, END), stock)
        return "the ids are identical"

    return Contest(
        lambda: bench.shell(script, vocabulary / BPE_CODES, vocabulary / DICTIONARY),
        lambda: bench.redo(ids.corpus, ids.tokens, ids),
        check,
    )


def encode_lossless(bench: Bench) -> Contest:
    """Time the lossless subwords against our own Moses and BPE, on the same pairs."""
    first = real_pairs(bench, 100_000)
    second = replace(first, spoken_as=tuple(map(standard, LANGUAGES)))
    moses, lossless = (
        Encoded.alone(first, SUBWORDS),
        Encoded.alone(second, Subwords("lossless", SUBWORDS.size)),
    )
    bench.make(*moses.vocabularies, *lossless.vocabularies)

    def check() -> str:
        assert all(ceiling_bleu(lossless, "train", each, bench.workspace) == 100 for each in LANGUAGES)
        return "every sentence comes back"

    return Contest(
        lambda: bench.redo(first, moses.tokens, moses),
        lambda: bench.redo(second, lossless.tokens, lossless),
        check,
    )


def learn_bpe(bench: Bench) -> Contest:
    """Time the learning of BPE. Both sides start from the counts of words."""
    (vocabulary, _) = Encoded.alone(real_pairs(bench, 62_000), SUBWORDS).vocabularies
    bench.make(*vocabulary.texts)
    tokens = bench.workspace.folder(vocabulary.texts[0])
    write_lines(
        bench.folder / "tokens", (line for each in LANGUAGES for line in read_text(tokens, f"train.{each}"))
    )
    bench.shell("subword-nmt get-vocab <tokens >counts")

    def check() -> str:
        ours = (bench.workspace.folder(vocabulary) / BPE_CODES).read_bytes()
        assert ours == (bench.folder / "codes").read_bytes()
        return f"the {len(ours.splitlines()) - 1} merges are identical"

    command = f"subword-nmt learn-bpe --dict-input -s {SUBWORDS.size} <counts >codes 2>/dev/null"
    return Contest(lambda: bench.shell(command), lambda: bench.redo(vocabulary), check)
