"""The compact form: a folder of .npy files that are memory-mapped, and `ngrams.json`, which describes them."""

import zlib
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from entendre.errors import InputError
from entendre.io.files import open_input, read_text
from entendre.io.outputs import DirectoryKind, replace_directory
from entendre.lm.query import COMPACT_STEP
from entendre.lm.trie import Trie
from entendre.lm.weights import Weights

_HEADER = "ngrams.json"
_ARRAYS = ("vocabulary", "starts", "suffixes", "children", "log_probs", "backoffs")
_BLOCK = 1 << 20


class _Header(BaseModel, extra="forbid"):
    version: Literal[1]
    checksums: dict[str, int]  # the search does not check its indices, so damage must be found when loading


def quantised(weights: np.ndarray) -> np.ndarray:
    """Natural logarithms as int16 multiples of COMPACT_STEP."""
    if weights.dtype == np.int16:
        return weights
    steps = np.empty(len(weights), np.int16)
    for start in range(0, len(weights), _BLOCK):
        block = slice(start, start + _BLOCK)
        steps[block] = np.rint(weights[block] / COMPACT_STEP).clip(-(2**15), 2**15 - 1)
    return steps


def _list_compact_files(directory: Path) -> list[str]:
    (directory / _HEADER).stat()
    return [_HEADER, *(f"{name}.npy" for name in _ARRAYS)]


COMPACT_DIRECTORY = DirectoryKind("a compact language model", _list_compact_files)


def write_compact(folder: Path, vocabulary: list[str], trie: Trie, weights: Weights) -> None:
    words = np.frombuffer("\n".join(vocabulary).encode(), np.uint8)
    arrays = words, np.array(trie.starts), trie.suffixes, trie.children, *map(quantised, weights)
    with replace_directory(folder, COMPACT_DIRECTORY) as draft:
        for name, array in zip(_ARRAYS, arrays, strict=True):
            np.save(draft / f"{name}.npy", array)
        checksums = {name: _checksum(draft / f"{name}.npy") for name in _ARRAYS}
        (draft / _HEADER).write_text(_Header(version=1, checksums=checksums).model_dump_json())


def read_compact(folder: Path) -> tuple[list[str], Trie, Weights]:
    try:
        header = _Header.model_validate_json(read_text(folder / _HEADER))
    except ValidationError:
        raise InputError(f"{folder / _HEADER}: damaged, or from another version; make the model again") from None
    paths = [folder / f"{name}.npy" for name in _ARRAYS]
    for path in paths:
        if _checksum(path) != header.checksums.get(path.stem):
            raise InputError(f"{path}: half-written or damaged; copy or make the model again")
    words, starts, suffixes, children, *weights = (np.asarray(np.load(path, mmap_mode="r")) for path in paths)
    return words.tobytes().decode().split("\n"), Trie(tuple(starts.tolist()), suffixes, children), Weights(*weights)


def _checksum(path: Path) -> int:
    checksum = 0
    with open_input(path) as file:
        while block := file.read(_BLOCK):
            checksum = zlib.crc32(block, checksum)
    return checksum
