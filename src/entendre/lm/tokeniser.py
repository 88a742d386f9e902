"""Splitting lines into words and numbering them, without making a Python string of each."""

import re
from collections.abc import Iterable
from itertools import islice

import numpy as np
from numba import njit, types
from numba.typed import Dict

from entendre.lm.text import END_NODE, RESERVED, START_NODE, EncodedCorpus

# Only ASCII white space separates words, as in every tool that reads ARPA files.
split_words = re.compile(r"\S+", re.ASCII).findall

_TAB, _NEWLINE, _RETURN, _SPACE = b"\t\n\r "
EMPTY_DIGEST, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_LINES_PER_BLOCK = 4096


def tokenise(lines: Iterable[str]) -> EncodedCorpus:
    """What `EncodedCorpus.of(map(split_words, lines))` gives, several times faster.

    As in KenLM, a word is known by a 64-bit hash: among two million words, the odds that two share one are 1e-7.
    """
    known, vocabulary, blocks = _no_words(), [], []
    lines, block = iter(lines), [" ".join(RESERVED)]
    while block:
        nodes, new_words = _number(np.frombuffer("\n".join([*block, ""]).encode(), np.uint8), known)
        blocks.append(nodes)
        vocabulary += new_words.tobytes().decode().split("\n")[:-1]
        block = list(islice(lines, _LINES_PER_BLOCK))
    blocks[0] = blocks[0][:0]  # it only served to number the reserved words
    return EncodedCorpus(vocabulary, np.concatenate(blocks))


@njit(cache=True, inline="always")
def is_space(letter: int) -> bool:
    return letter <= _SPACE and (letter == _SPACE or _TAB <= letter <= _RETURN)


@njit(cache=True, inline="always")
def digested(digest: np.uint64, letter: int) -> np.uint64:
    """One step of the FNV-1a hash."""
    return (digest ^ letter) * _FNV_PRIME


@njit(cache=True)
def _no_words() -> Dict:
    return Dict.empty(types.uint64, types.uint32)


@njit(cache=True)
def _number(letters: np.ndarray, known: Dict) -> tuple[np.ndarray, np.ndarray]:
    """The nodes of whole lines, laid out as in `EncodedCorpus`, and the words that were new, one a line."""
    nodes, new_words = np.empty(2 * len(letters), np.uint32), np.empty(len(letters), np.uint8)
    size = new_size = start = sentence_start = 0
    digest = EMPTY_DIGEST
    for place, letter in enumerate(letters):
        if not is_space(letter):
            digest = digested(digest, letter)
            continue
        if place > start:
            node = known.get(digest, np.uint32(0))
            if node == 0:
                node = known[digest] = np.uint32(len(known) + 1)
                for index in range(start, place + 1):
                    new_words[new_size] = letters[index] if index < place else _NEWLINE
                    new_size += 1
            if node != START_NODE and node != END_NODE:
                if size == sentence_start:
                    nodes[size] = START_NODE
                    size += 1
                nodes[size] = node
                size += 1
        if letter == _NEWLINE and size > sentence_start:
            nodes[size], nodes[size + 1] = END_NODE, 0
            size = sentence_start = size + 2
        start, digest = place + 1, EMPTY_DIGEST
    return nodes[:size].copy(), new_words[:new_size]
