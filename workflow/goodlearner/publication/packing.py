"""Stores summaries compactly: their columns of whole numbers as one array, and the rest as JSON.

A file is a NumPy archive under xz. Its `summaries` are JSON in which each column is replaced by
`{"at": OFFSET, "shape": SHAPE}`, and its `numbers` hold those columns one after another.
"""

import io
import json
import lzma
from pathlib import Path
from typing import Any

import numpy as np

from goodlearner.core.errors import DAMAGED_ARCHIVE, DamagedFile
from goodlearner.core.files import Json, atomically

# A statistic is stored as its difference from a close relative, which takes under half the space. These give
# each one's relative, by the number of statistics a sentence: 10 for BLEU, and 18 for chrF.
RELATIVES = {
    10: {0: 1, 2: 0, 3: 2, 4: 3, 5: 4, 6: 0, 7: 6, 8: 7, 9: 8},
    18: {0: 1, 2: 0} | {place: place - 3 for place in range(3, 18)},
}


def whole_numbers(column: Any) -> np.ndarray | None:
    """Return a column as an array [statistic, sentence] or [sentence], if it has only whole numbers."""
    try:
        array = np.asarray(column)
    except ValueError:  # its rows differ in length
        return None
    if array.dtype.kind not in "bif" or not array.size or (array != array.astype(np.int32)).any():
        return None
    return array.astype(np.int32).T


def relatives_in(array: np.ndarray) -> dict[int, int]:
    return RELATIVES.get(len(array), {}) if array.ndim == 2 else {}


def pack(path: Path, content: Json) -> None:
    """Write `content`, in which the mappings named `sentences` hold the columns."""
    arrays, size = [np.zeros(0, np.int32)], 0

    def stored(column: Any) -> Any:
        nonlocal size
        if (array := whole_numbers(column)) is None:
            return column
        for place, relative in reversed(relatives_in(array).items()):
            array[place] -= array[relative]
        arrays.append(array.ravel())
        size += array.size
        return {"at": size - array.size, "shape": array.shape}

    def without_columns(value: Any, name: str = "") -> Any:
        if not isinstance(value, dict):
            return value
        return {
            key: stored(each) if name == "sentences" else without_columns(each, key)
            for key, each in value.items()
        }

    summaries = json.dumps(without_columns(content), ensure_ascii=False, separators=(",", ":")).encode()
    # The bytes of each significance stand together, since nearly all numbers fit into the lowest.
    numbers = np.concatenate(arrays)
    planes = ((numbers << 1) ^ (numbers >> 31)).astype("<i4").view(np.uint8).reshape(-1, 4).T
    archive = io.BytesIO()
    np.savez(archive, summaries=np.frombuffer(summaries, np.uint8), numbers=np.ascontiguousarray(planes))
    with atomically(path) as partial:
        partial.write_bytes(lzma.compress(archive.getvalue()))


def unpack(path: Path) -> Json:
    """Return what was packed, with arrays in place of the columns of whole numbers."""
    try:
        archive = np.load(io.BytesIO(lzma.decompress(path.read_bytes())))
        summaries, planes = archive["summaries"].tobytes(), archive["numbers"]
    except (*DAMAGED_ARCHIVE, ValueError, KeyError):
        raise DamagedFile(path, "Restore it from the repository.") from None
    folded = np.ascontiguousarray(planes.T).view("<i4").ravel()
    numbers = (folded >> 1) ^ -(folded & 1)

    def restored(value: Json) -> Any:
        if value.keys() != {"at", "shape"}:
            return value
        array = numbers[value["at"] :][: np.prod(value["shape"])].reshape(value["shape"])
        for place, relative in relatives_in(array).items():
            array[place] += array[relative]
        return array.T

    content: Json = json.loads(summaries, object_hook=restored)
    return content
