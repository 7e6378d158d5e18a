"""Shows a cleaned corpus under its plain name: `publish.py ORIGIN DESTINATION`."""

import shutil
import sys
from pathlib import Path

from goodlearner.corpora.texts import all_blocks, read_text
from goodlearner.descriptions.corpora import SPLITS, Corpus
from goodlearner.errors import without_traceback
from goodlearner.files import read_json, write_lines


def publish(origin: Path, destination: Path) -> None:
    for stale in [path for split in SPLITS for path in destination.glob(f"{split}.*")]:
        stale.unlink()
    languages = read_json(origin / Corpus.summary)["settings"]["languages"]
    for name in {f"{split}.{language}" for split, language, *_ in all_blocks(origin, languages)}:
        write_lines(destination / name, read_text(origin, name))
    shutil.copyfile(origin / Corpus.summary, destination / Corpus.summary)


if __name__ == "__main__":
    with without_traceback():
        publish(Path(sys.argv[1]), Path(sys.argv[2]))
