"""Reading ARPA files, from any tool: with a preamble, in any order, and pruned of prefixes and suffixes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from entendre.errors import InputError
from entendre.io.files import open_input
from entendre.lm.arpa_lines import Entries, parse_lines
from entendre.lm.listed import DigestIndex, trie_of
from entendre.lm.text import END, END_NODE, RESERVED, WordNodes
from entendre.lm.trie import Trie
from entendre.lm.weights import LN_10, Weights, completed

_COUNT = re.compile(rb"ngram\s+(\d{1,3})\s*=\s*(\d{1,18})")
_BLOCK_BYTES = 1 << 20


def read_arpa(path: Path) -> tuple[list[str], Trie, Weights]:
    with open_input(path) as file:
        return _Reader(path, file).read()


class _Reader:
    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self.path, self.file = path, file
        self.number, self.line = 0, b""  # the last line read that is not an n-gram; empty at the end of the file
        self.unread = b""  # whole lines that follow it
        self.words = WordNodes()

    def read(self) -> tuple[list[str], Trie, Weights]:
        sections: list[Entries] = []
        for length, count in enumerate(self._read_counts(), 1):
            self._expect(f"\\{length}-grams:")
            sections.append(self._read_unigrams() if length == 1 else self._read_ngrams(length, sections[0]))
            if (found := len(sections[-1].words)) != count:
                raise self._fault(f"the header promises {count} {length}-grams, but {found} come before this line")
            if END_NODE not in sections[0].words:
                raise self._fault(f"the 1-grams that end here do not have {END}, so no sentence could end")
        self._expect("\\end\\")
        return self._assemble(sections)

    def _fault(self, cause: str, number: int | None = None) -> InputError:
        return InputError(f"{self.path}:{number or self.number}: {cause}")

    def _next_line(self) -> bytes:
        filled = ((number, line.strip()) for number, line in enumerate(self.file, self.number + 1) if line.strip())
        self.number, self.line = next(filled, (self.number, b""))
        return self.line

    def _expect(self, wanted: str) -> None:
        if self.line != wanted.encode():
            found = _quoted(self.line) if self.line else "the end of the file"
            raise self._fault(f"expected {wanted}, but found {found}")

    def _read_counts(self) -> list[int]:
        while self._next_line().removeprefix(b"\xef\xbb\xbf") != b"\\data\\":
            if not self.line:
                raise self._fault("no \\data\\ line; this is neither an ARPA file nor the folder of a compact model", 1)
        counts: list[int] = []
        while (match := _COUNT.fullmatch(self._next_line())) and int(match[1]) == len(counts) + 1:
            counts.append(int(match[2]))
        if not counts or self.line.startswith(b"ngram"):
            self._expect(f"ngram {len(counts) + 1}=COUNT")
        return counts

    def _blocks(self, length: int) -> Iterator[tuple[Entries, bytes, int]]:
        """A section in one or more parts, each with its text and the number of its first line."""
        while True:
            block = self.unread or self.file.read(_BLOCK_BYTES) + self.file.readline()
            block += b"\n" if block[-1:] not in (b"", b"\n") else b""
            first = self.number + 1
            entries, end, self.number = parse_lines(np.frombuffer(block, np.uint8), length, first)
            yield entries, block, first
            line, _, self.unread = block[end:].partition(b"\n")
            self.line = line.strip()
            if self.line.startswith(b"\\"):
                return
            if self.line:
                expected = f"a log probability of 0 or less, a {length}-gram and perhaps a back-off weight"
                raise self._fault(f"expected {expected}, but found {_quoted(line)}")
            self.number -= 1
            if not block:
                return

    def _read_unigrams(self) -> Entries:
        parts, nodes = [], []
        for entries, block, first in self._blocks(1):
            lines = block.split(b"\n")
            for number in entries.line_numbers.tolist():
                try:
                    word = lines[number - first].split()[1].decode()
                except UnicodeDecodeError:
                    raise self._fault("not UTF-8 text; save the file as UTF-8", number) from None
                nodes.append(self.words[word.lower() if word.lower() in RESERVED else word])
            parts.append(entries)
        unigrams = _joined(parts)
        self.spellings = DigestIndex(unigrams.words.ravel())
        return unigrams._replace(words=np.array(nodes, np.uint32)[:, None])

    def _read_ngrams(self, length: int, unigrams: Entries) -> Entries:
        parts = []
        for entries, block, first in self._blocks(length):
            positions = self.spellings.find(entries.words)
            if positions.min(initial=0) < 0:
                row, column = np.argwhere(positions < 0)[0]
                number = int(entries.line_numbers[row])
                word = block.split(b"\n")[number - first].split()[column + 1]
                raise self._fault(f"{_quoted(word)} is not among the 1-grams", number)
            parts.append(entries._replace(words=unigrams.words.take(positions)))
        return _joined(parts)

    def _assemble(self, sections: list[Entries]) -> tuple[list[str], Trie, Weights]:
        ngrams, log_probs, backoffs, line_numbers = zip(*sections, strict=True)
        sections.clear()
        trie, nodes = trie_of(ngrams, len(self.words.vocabulary))
        del ngrams
        if len(repeated := np.flatnonzero(np.bincount(nodes) > 1)):
            first, second = np.concatenate(line_numbers)[nodes == repeated[0]][:2]
            raise self._fault(f"repeats the n-gram of line {first}", second)
        histories = len(nodes) - len(backoffs[-1])
        weights = Weights(
            np.concatenate(log_probs).clip(-99, 0) * LN_10, np.concatenate(backoffs)[:histories].clip(-99, 99) * LN_10
        )
        return self.words.vocabulary, trie, completed(trie, nodes, weights)


def _joined(parts: list[Entries]) -> Entries:
    return Entries(*map(np.concatenate, zip(*parts, strict=True)))


def _quoted(line: bytes) -> str:
    return repr(" ".join(line.decode(errors="replace").split())[:60]).replace("\\\\", "\\")
