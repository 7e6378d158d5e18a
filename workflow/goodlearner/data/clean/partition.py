"""Decides which sentences some corpora hold out: whole groups of near-duplicates, and the same in all."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np

from goodlearner.core.descriptions.corpora import Partition, Pool
from goodlearner.core.descriptions.sources import File
from goodlearner.core.download import fetch
from goodlearner.core.errors import UserError, warned
from goodlearner.core.files import PARTIAL, Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.clean.cleaning import HELD_OUT, default_share
from goodlearner.data.clean.groups import Vectors, groups_led_by, key_of
from goodlearner.data.read.formats import rows_in

PAIRS_IN_A_BLOCK = 4000
PLACES = 2**24  # a key's last bits are its place; its first ones decide which key leads a group


def pairs_of(pool: Pool) -> Iterator[tuple[str, ...]]:
    """Yield a pool's usable pairs.

    An error is left to the corpus's own job, so that it stops no other corpus.
    """
    with suppress(UserError):
        for row in (row for source in pool.train for row in rows_in(source, pool.languages)):
            if all(pair := row[: len(pool.languages)]) and max(map(len, pair)) <= pool.max_characters:
                yield pair


def sides_of(pool: Pool, scratch: str) -> list[Vectors]:
    sides, pairs = [Vectors(Path(tempfile.mkdtemp(dir=scratch))) for _ in pool.languages], pairs_of(pool)
    while block := list(islice(pairs, PAIRS_IN_A_BLOCK)):
        keys = [key_of(pair[pool.side]) for pair in block]
        for side, sentences in zip(sides, zip(*block, strict=True), strict=True):
            side.add(keys, sentences)
    return sides


def splits_of(keys: np.ndarray) -> np.ndarray:
    return keys % PLACES * len(HELD_OUT) // PLACES


def leaders_among(keys: np.ndarray, pool: Pool, pairs: int) -> np.ndarray:
    """Return the keys whose groups are to be held out.

    Each split takes the start of its own third of the keys.
    """
    given = dict(pool.shares)
    shares = np.array([given.get(split, default_share(pairs)) for split in HELD_OUT])
    offsets = keys % PLACES / PLACES - splits_of(keys) / len(HELD_OUT)
    return np.asarray(keys[offsets < shares[splits_of(keys)]])


def run(step: Partition, workspace: Workspace) -> Json:
    for file in step.parts(File):
        fetch(file)
    with tempfile.TemporaryDirectory(dir=workspace.folder(step), prefix=PARTIAL) as scratch:
        with redirect_stderr(io.StringIO()):  # that job also gives the warnings
            corpora = [sides_of(pool, scratch) for pool in step.pools]
        warned.clear()
        leaders = [
            leaders_among(keys, pool, side.count)
            for pool, (side, *_) in zip(step.pools, corpora, strict=True)
            for keys in side.key_blocks()
        ]
        held_out = groups_led_by(np.unique(np.concatenate(leaders)), [*chain(*corpora)]) if leaders else {}
    splits = splits_of(np.array(list(held_out.values()), dtype=np.int64))
    return {
        split: [key for key, own in zip(held_out, splits, strict=True) if own == index]
        for index, split in enumerate(HELD_OUT)
    }
