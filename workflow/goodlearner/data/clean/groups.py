"""Finds the groups of near-duplicates that are held out, without comparing all pairs of sentences.

Two pairs of a corpus are linked if the word TF-IDF cosine of either side is high, and a group is all that
links connect. A group goes where its smallest key says. Only the few groups that may be held out are ever
built: each grows from such a key, in passes over blocks of sentences that wait on the disk.
"""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from goodlearner.data.near_duplicates import terms

LINKED = 0.8  # well under the 0.9 that is reported, which is measured with the training set's own weights
LARGEST_GROUP = 50  # a larger one stays in training, because it would dominate a test set
TERMS = 2**20  # words are hashed, so that memory does not grow with the vocabulary
PAIRS_AT_ONCE = 100_000
LIGHT = 0.3  # the norm of a sentence's commonest words, which the first comparison leaves out


def words_of(sentence: str) -> list[str]:
    return terms(sentence) or [sentence]


def key_of(sentence: str) -> int:
    """Hash a sentence so that case, punctuation and the order of words make no difference."""
    return int.from_bytes(
        blake2b(" ".join(sorted(words_of(sentence))).encode(), digest_size=6).digest(), "big"
    )


def without_light_terms(vectors: sparse.csr_array) -> sparse.csr_array:
    """Drop each vector's lightest terms.

    That lowers a cosine by less than `LIGHT`, and spares most comparisons.
    """
    heavy = vectors.copy()
    for start, end in zip(heavy.indptr, heavy.indptr[1:], strict=False):
        lightest = start + np.argsort(heavy.data[start:end])
        heavy.data[lightest[np.cumsum(heavy.data[lightest] ** 2) < LIGHT**2]] = 0
    heavy.eliminate_zeros()
    return heavy


class Vectors:
    """The TF-IDF vectors of one side of a corpus, each with its pair's key, kept on the disk in blocks."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.paths = folder, list[Path]()
        self.count, self.frequencies = 0, np.zeros(TERMS, np.float32)

    def add(self, keys: list[int], sentences: Iterable[str]) -> None:
        block = [[crc32(word.encode()) % TERMS for word in words_of(each)] for each in sentences]
        rows, columns = np.repeat(np.arange(len(block)), list(map(len, block))), list(chain(*block))
        counts = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), (len(block), TERMS))
        np.add.at(self.frequencies, counts.indices, 1)
        self.paths.append(self.folder / f"{len(self.paths)}.npz")
        np.savez(self.paths[-1], keys=keys, data=counts.data, indices=counts.indices, starts=counts.indptr)
        self.count += len(block)

    def key_blocks(self) -> Iterator[np.ndarray]:
        return (np.load(path)["keys"] for path in self.paths)

    def blocks(self) -> Iterator[tuple[np.ndarray, sparse.csr_array]]:
        for block in map(np.load, self.paths):
            indices, starts = block["indices"], block["starts"]
            weights = block["data"] * (np.log((1 + self.count) / (1 + self.frequencies[indices])) + 1)
            weights /= np.sqrt(np.add.reduceat(weights**2, starts[:-1])).repeat(np.diff(starts))
            yield block["keys"], sparse.csr_array((weights, indices, starts), (len(starts) - 1, TERMS))

    def links(self, wanted: np.ndarray) -> Iterator[np.ndarray]:
        """Yield arrays of [wanted key, linked key]. A key with too many links for any group gets no more."""
        parts = [(keys[at], vectors[at]) for keys, vectors in self.blocks() for at in [np.isin(keys, wanted)]]
        if not parts:
            return
        own_keys = np.concatenate([keys for keys, _ in parts])
        own = sparse.vstack([vectors for _, vectors in parts], format="csr")
        distinct = np.unique(np.stack([own_keys, own @ np.arange(TERMS)]), axis=1, return_index=True)[1]
        own_keys, own = own_keys[distinct], own[distinct]
        heavy, neighbours = without_light_terms(own).T.tocsr(), [set[int]() for _ in own_keys]
        for keys, vectors in self.blocks():
            is_open = np.array([len(each) <= LARGEST_GROUP for each in neighbours], dtype=bool)
            rough = (vectors @ heavy).tocoo()
            near = np.flatnonzero((rough.data >= LINKED - LIGHT) & is_open[rough.col])
            for part in np.split(near, range(PAIRS_AT_ONCE, len(near), PAIRS_AT_ONCE)):
                rows, columns = rough.row[part], rough.col[part]
                linked = vectors[rows].multiply(own[columns]).sum(axis=1) >= LINKED
                for column, key in zip(columns[linked].tolist(), keys[rows[linked]].tolist(), strict=True):
                    if len(neighbours[column]) <= LARGEST_GROUP:
                        neighbours[column].add(key)
        for key, found in zip(own_keys, neighbours, strict=True):
            yield np.array([[key, other] for other in found])


def groups_led_by(leaders: np.ndarray, corpora: Sequence[Vectors]) -> dict[int, int]:
    """Map each key to the smallest key of its group, for the groups whose smallest key is among `leaders`."""
    links, explored = np.stack([leaders, leaders], axis=1), leaders[:0]
    while True:
        keys, ends = np.unique(links, return_inverse=True)
        graph = sparse.coo_array((np.ones(len(links)), ends.reshape(-1, 2).T), (len(keys), len(keys)))
        group = connected_components(graph, directed=False)[1]
        _, smallest, sizes = np.unique(group, return_index=True, return_counts=True)
        is_held_out = (np.isin(keys[smallest], leaders) & (sizes <= LARGEST_GROUP))[group]
        if not len(frontier := np.setdiff1d(keys[is_held_out], explored)):
            return dict(
                zip(keys[is_held_out].tolist(), keys[smallest][group][is_held_out].tolist(), strict=True)
            )
        links = np.concatenate([links, *(each for corpus in corpora for each in corpus.links(frontier))])
        explored = np.union1d(explored, frontier)
