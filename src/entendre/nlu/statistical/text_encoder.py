"""A frozen pretrained text encoder: an embedding for a sentence, and one for each of its words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from entendre.errors import InputError
from entendre.runtime.onnx import open_network
from entendre.runtime.progress import track
from entendre.text.clitics import is_attached

ENCODER_FILE, TOKENIZER_FILE = "text-encoder.onnx", "text-tokenizer.json"
MAX_TOKENS = 256  # in one pass of the network; a longer text is encoded in windows
_WINDOW_WORDS = 48
_BATCH_TOKENS = 256
# Indices of the network's outputs, which are a quarter of its depth apart. The last layer of a sentence encoder keeps
# little of each word's identity, and a middle layer keeps wording that the last one discards.
_SENTENCE_LAYERS, _WORD_LAYERS = [1, 3], [0, 1, 2]


class TextEmbedding(NamedTuple):
    sentence: np.ndarray  # (2, hidden_size)
    words: np.ndarray  # (word_count, 3, hidden_size), float16


class _Window(NamedTuple):
    token_ids: list[int]
    pooling: np.ndarray  # (word_count, token_count): averages each word's tokens


class TextEncoder:
    def __init__(self, directory: Path, threads: int | None = None) -> None:
        self.directory = directory
        self._network = open_network(directory / ENCODER_FILE, threads)
        try:
            self._tokenizer = Tokenizer.from_file(str(directory / TOKENIZER_FILE))
        except Exception as error:  # tokenizers raises no narrower class
            raise InputError(f"{directory / TOKENIZER_FILE}: damaged; copy or build the model again") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[TextEmbedding]:
        """Each sentence has one word or more. Its embedding does not depend on the other sentences."""
        windows = [
            (index, self._tokenise(words[start : start + _WINDOW_WORDS]))
            for index, words in enumerate(sentences)
            for start in range(0, len(words), _WINDOW_WORDS)
        ]
        batches = list(_group_by_length([len(window.token_ids) for _, window in windows]))
        embeddings = {}
        for batch in track(batches, "Encoding the examples") if len(sentences) > 1 else batches:
            token_ids = np.array([windows[row][1].token_ids for row in batch])
            for row, states in zip(batch, np.stack(self._network.run(None, {"ids": token_ids}), 1), strict=True):
                words = (windows[row][1].pooling @ states[_WORD_LAYERS]).transpose(1, 0, 2).astype(np.float16)
                embeddings[row] = TextEmbedding(states[_SENTENCE_LAYERS].mean(axis=1), words)
        parts = defaultdict(list)
        for row, (index, _) in enumerate(windows):
            parts[index].append(embeddings.pop(row))
        return [_concatenate_embeddings(parts.pop(index)) for index in range(len(sentences))]

    def _tokenise(self, words: Sequence[str]) -> _Window:
        text, word_ends = "", []
        for previous, word in zip(["", *words], words, strict=False):
            text += word if not text or is_attached(previous, word) else f" {word}"
            word_ends.append(len(text))
        encoding = self._tokenizer.encode(text)
        token_words = np.searchsorted(word_ends, [end for _, end in encoding.offsets])
        pooling = (np.arange(len(words))[:, None] == token_words) & ~np.array(encoding.special_tokens_mask, bool)
        return _Window(encoding.ids, (pooling / pooling.sum(axis=1, keepdims=True).clip(1)).astype(np.float32))


def _group_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Batches of indices whose lengths are equal, so that nothing is padded."""
    groups = defaultdict(list)
    for index, length in enumerate(lengths):
        groups[length].append(index)
    for length, indices in groups.items():
        size = _BATCH_TOKENS // length
        yield from (indices[start : start + size] for start in range(0, len(indices), size))


def _concatenate_embeddings(parts: list[TextEmbedding]) -> TextEmbedding:
    sentence = np.average([part.sentence for part in parts], axis=0, weights=[len(part.words) for part in parts])
    return TextEmbedding(sentence.astype(np.float32), np.concatenate([part.words for part in parts]))


def normalise_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
