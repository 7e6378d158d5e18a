"""The program that travels with an exported model: `subwords.pyz encode` or `decode`, in a pipe.

It is packed with the modules that training used, so that it gives exactly the same subwords.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from goodlearner.core.descriptions.corpora import Subwords
from goodlearner.core.descriptions.languages import Language
from goodlearner.core.errors import UserError, without_traceback
from goodlearner.core.files import Json, read_json
from goodlearner.core.lines import decoded_lines, tidy
from goodlearner.data.encode.subwords import (
    BPE_CODES,
    DICTIONARY,
    SENTENCEPIECE_MODEL,
    Joiner,
    read_symbols,
    word_encoder,
)
from goodlearner.data.encode.words import splitter_for
from goodlearner.symbols import UNKNOWN

SETTINGS = "subwords.json"


def exported_names(side: str) -> dict[str, str]:
    """Return what each file of a vocabulary is called in an export. fairseq fixes the dictionary's name."""
    return {DICTIONARY: f"dict.{side}.txt"} | {
        name: f"{side}.{name}" for name in (BPE_CODES, SENTENCEPIECE_MODEL)
    }


def converter(folder: Path, settings: Json, encodes: bool) -> Callable[[str], str]:
    """Return the function from a sentence to its subwords, or back, under the vocabulary in `folder`."""
    subwords, symbols = Subwords(**settings["subwords"]), read_symbols(folder)
    splitter = splitter_for(Language(**settings["language"]), subwords)
    if encodes:
        encode = word_encoder(folder, subwords.method)
        return lambda line: " ".join(
            symbols[each] for word in splitter.split(tidy(line)) for each in encode(word)
        )
    ids, joiner = {symbol: number for number, symbol in enumerate(symbols)}, Joiner(folder, subwords.method)
    return lambda line: splitter.join(
        joiner.words([ids.get(each, UNKNOWN) for each in line.split(" ") if each])
    )


def main() -> None:
    with without_traceback():
        if sys.argv[1:] not in (["encode"], ["decode"]):
            raise UserError("give `encode` or `decode`, and the text on standard input")
        export, side = Path(sys.argv[0]).absolute().parent, "source" if sys.argv[1] == "encode" else "target"
        with tempfile.TemporaryDirectory() as vocabulary:
            for name, exported in exported_names(side).items():
                Path(vocabulary, name).symlink_to(export / exported)
            convert = converter(
                Path(vocabulary), read_json(export / SETTINGS)[side], encodes=side == "source"
            )
        for line in decoded_lines(sys.stdin.buffer, "the input", "utf-8", "Convert it with iconv."):
            sys.stdout.buffer.write(convert(line).encode() + b"\n")
