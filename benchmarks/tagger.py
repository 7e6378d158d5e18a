"""How well a tagger picks the sentences with one unchanged name, against the gold entities of PUD.

The folder holds pud.en, pud.cs, pud.ids (each line's sent_id first) and Universal NER's
en_pud-ud-test.iob2. `docs/publish.py tagger` runs it in the tagger's environment.
"""

import argparse
import csv
import re
import sys
from pathlib import Path

from goodlearner.core.files import read_lines
from goodlearner.data.select.taggers import load_tagger
from goodlearner.data.select.tagging import pairs_with_a_name


def gold_entities(path: Path) -> dict[str, list[str]]:
    """Return the annotated entities by sentence id, each spelled as in its sentence."""
    entities = {}
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        fields = dict(re.findall(r"^# (sent_id|text) = (.*)$", block, re.MULTILINE))
        text, end = fields["text"], 0
        spans: list[list[int]] = []
        for _, token, tag, *_ in (line.split("\t") for line in block.split("\n") if not line.startswith("#")):
            start = text.index(token, end)
            end = start + len(token)
            if tag.startswith("B-"):
                spans.append([start, end])
            elif tag.startswith("I-"):
                spans[-1][1] = end
        entities[fields["sent_id"]] = [text[start:end] for start, end in spans]
    return entities


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tagger", default="dslim/bert-base-NER")
    arguments = parser.parse_args()
    english, czech, ids = (list(read_lines(arguments.folder / f"pud.{end}")) for end in ("en", "cs", "ids"))
    by_id = gold_entities(arguments.folder / "en_pud-ud-test.iob2")
    by_sentence = {sentence: by_id[line.split()[0]] for sentence, line in zip(english, ids, strict=True)}
    gold, found = (
        {pair["line"]: pair["name"] for pair in pairs_with_a_name(zip(english, czech, strict=True), 0, tag)}
        for tag in (by_sentence.__getitem__, load_tagger(arguments.tagger))
    )
    counts = {
        "gold": len(gold),
        "picked": len(found),
        "same_pair": len(gold.keys() & found.keys()),
        "same_name": len(gold.items() & found.items()),
    }
    csv.writer(sys.stdout, lineterminator="\n").writerows([counts.keys(), counts.values()])


if __name__ == "__main__":
    main()
