"""Writing ARPA files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO, cast

import numpy as np
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from entendre.io.file_kinds import FileKind
from entendre.io.outputs import open_output
from entendre.lm.trie import Trie
from entendre.lm.weights import LN_10, Weights

_TAB, _NEWLINE, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"
_DECIMALS = 6
_NUMBER_BYTES = 11  # a sign, two digits, the point, the decimals and a separator
_CHUNK = 32  # words are copied in whole chunks, so that most take one step and no mispredicted branch
_BLOCK_BYTES = 1 << 24


def write_arpa(path: Path, vocabulary: list[str], trie: Trie, weights: Weights) -> None:
    with open_output(path, FileKind.ARPA) as file:
        cast(TextIO, file).buffer.writelines(_blocks(vocabulary, trie, weights))


def _blocks(vocabulary: list[str], trie: Trie, weights: Weights) -> Iterator[bytes | memoryview]:
    yield b"\\data\\\n"
    for length, count in enumerate(np.diff(trie.starts[1:]), 1):
        yield f"ngram {length}={count}\n".encode()
    # Word node w is spelt, with a space after it, by letters[ends[w - 1] : ends[w]].
    letters = np.frombuffer("\n".join([*vocabulary, " " * _CHUNK]).encode(), np.uint8).copy()
    ends = np.append(0, np.flatnonzero(letters == _NEWLINE) + 1).astype(np.uint32)
    letters[ends[1:] - 1] = _SPACE
    longest_line = trie.order * int(np.diff(ends).max()) + 2 * _NUMBER_BYTES + _CHUNK
    lines_per_block = max(1, _BLOCK_BYTES // longest_line)
    out, last_words = np.empty(lines_per_block * longest_line, np.uint8), trie.last_words()
    for length in range(1, trie.order + 1):
        yield f"\n\\{length}-grams:\n".encode()
        path, end = np.array(trie.starts[1 : length + 1]), trie.starts[length + 1]
        for first in range(trie.starts[length], end, lines_per_block):
            spans = _ngrams(trie.children, last_words, ends, path, min(lines_per_block, end - first))
            log_probs, backoffs = (array[first : first + len(spans)] for array in weights)
            yield out[: _format(letters, spans, log_probs, backoffs, out)].data
    yield b"\n\\end\\\n"


@njit(cache=True)
def _ngrams(children: np.ndarray, last_words: np.ndarray, ends: np.ndarray, path: np.ndarray, count: int) -> np.ndarray:
    """Where the words of the next `count` n-grams start and end. `path` has the next one's prefixes and itself."""
    spans = np.empty((count, len(path), 2), np.uint32)
    for row in range(count):
        for depth in range(len(path) - 2, -1, -1):
            while children[path[depth] + 1] <= path[depth + 1]:
                path[depth] += 1
        for depth in range(len(path)):
            spans[row, depth, 1] = last_words[path[depth]]
        path[-1] += 1
    for row in range(count):  # a loop of its own lets the cache misses overlap
        for depth in range(len(path)):
            word = spans[row, depth, 1]
            spans[row, depth, 0], spans[row, depth, 1] = ends[word - 1], ends[word]
    return spans


@njit(cache=True)
def _format(
    letters: np.ndarray, spans: np.ndarray, log_probs: np.ndarray, backoffs: np.ndarray, out: np.ndarray
) -> int:
    """Write a line for each row of words, and return the size. `backoffs` is empty at the highest order."""
    size = 0
    for row in range(len(spans)):
        size = _put_log10(out, size, log_probs[row])
        out[size] = _TAB
        for column in range(spans.shape[1]):
            start, end = np.int64(spans[row, column, 0]), np.int64(spans[row, column, 1])
            for done in range(0, end - start, _CHUNK):
                _copy_chunk(out, size + 1 + done, letters, start + done)
            size += end - start
        if len(backoffs) and backoffs[row]:
            out[size] = _TAB
            size = _put_log10(out, size + 1, backoffs[row])
        out[size] = _NEWLINE
        size += 1
    return size


@njit(cache=True, inline="always")
def _put_log10(out: np.ndarray, size: int, natural_log: float) -> int:
    digits = np.uint32(min(abs(natural_log) / LN_10, 99.0) * 10**_DECIMALS + 0.5)
    if natural_log < 0 and digits:
        out[size] = _MINUS
        size += 1
    point = size + 1 + (digits >= 10 ** (_DECIMALS + 1))
    out[point] = _POINT
    for index in range(point + _DECIMALS, size - 1, -1):
        if index != point:
            out[np.uint64(index)], digits = _ZERO + digits % np.uint32(10), np.uint32(digits // np.uint32(10))
    return point + _DECIMALS + 1


@intrinsic
def _copy_chunk(_: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    """`target[to : to + _CHUNK] = source[start : start + _CHUNK]` as one move; numba's slices go byte by byte."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointers = [
            builder.gep(context.make_array(signature.args[at])(context, builder, values[at]).data, [values[at + 1]])
            for at in (0, 2)
        ]
        cgutils.raw_memcpy(builder, *pointers, context.get_constant(types.intp, _CHUNK), 1)

    return types.void(target, to, source, start), generate
