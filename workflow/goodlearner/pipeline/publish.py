"""Shows a cleaned corpus under its plain name: `publish.py ORIGIN DESTINATION`."""

import shutil
import sys
from pathlib import Path

from goodlearner.descriptions.corpora import SPLITS, Corpus
from goodlearner.errors import without_traceback


def publish(origin: Path, destination: Path) -> None:
    for split in SPLITS:
        for stale in destination.glob(f"{split}.*"):
            stale.unlink()
        for path in origin.glob(f"{split}.*"):
            # A copy, since an edit through a link would change what the models read.
            shutil.copyfile(path, destination / path.name)
    shutil.copyfile(origin / Corpus.summary, destination / Corpus.summary)


if __name__ == "__main__":
    with without_traceback():
        publish(Path(sys.argv[1]), Path(sys.argv[2]))
