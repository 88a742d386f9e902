"""A back-off n-gram model, and what can be asked of it."""

import math
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numba import njit

from entendre.errors import InputError
from entendre.io.files import PathLike
from entendre.lm.arpa_reader import read_arpa
from entendre.lm.arpa_writer import write_arpa
from entendre.lm.compact import quantised, read_compact, write_compact
from entendre.lm.query import COMPACT_STEP, Tables, advance, compact_tables
from entendre.lm.text import RESERVED, START_NODE, UNKNOWN, UNKNOWN_NODE, EncodedCorpus, Sentences, WordNodes, is_word
from entendre.lm.trie import Trie, union
from entendre.lm.weights import Weights, normalised, pooled, pruning_costs
from entendre.text.tags import SPACE, Token, from_lm_word


@dataclass(frozen=True)
class Perplexity:
    perplexity: float  # over known tokens and sentence ends
    perplexity_with_oov: float  # with unknown tokens scored as <unk>; comparable only within one vocabulary
    oov_rate: float  # the fraction of tokens that are not in the vocabulary
    tokens: int  # words or characters, without sentence ends
    sentences: int


class NgramModel:
    """Made by `estimate`, `mix` or `load_lm`, and never changed afterwards."""

    def __init__(self, vocabulary: list[str], trie: Trie, weights: Weights) -> None:
        self.vocabulary = vocabulary  # in `to_lm_word` spelling; a word's id is its index
        self.trie = trie
        self._stored = weights  # exact, or in 16 bits when they come from the compact form

    @property
    def order(self) -> int:
        return self.trie.order

    @property
    def ngram_counts(self) -> list[int]:
        """How many unigrams there are, how many bigrams, and so on."""
        return np.diff(self.trie.starts[1:]).tolist()

    @cached_property
    def characters(self) -> bool:
        """Whether the tokens are characters, with "▁" for the space, rather than words."""
        words = map(from_lm_word, filter(is_word, self.vocabulary))
        return all(len(word) == 1 for word in words) and SPACE in self.vocabulary

    @cached_property
    def weights(self) -> Weights:
        return Weights(*map(_natural_logs, self._stored))

    @property
    def unigram_log_probs(self) -> np.ndarray:
        return _natural_logs(self._stored.log_probs[self.trie.level(1)])

    @cached_property
    def tables(self) -> Tables:
        """What the search passes to `advance`."""
        return compact_tables(self.trie.suffixes, self.trie.children, *map(quantised, self._stored))

    @property
    def start_state(self) -> int:
        return START_NODE if self.order > 1 else 0

    @cached_property
    def _word_nodes(self) -> dict[str, int]:
        return {word: node for node, word in enumerate(self.vocabulary, 1)}

    def score_text(self, text: EncodedCorpus) -> tuple[np.ndarray, np.ndarray]:
        """For each token and sentence end: its natural log probability, and whether the vocabulary has it."""
        nodes = np.array([0, *(self._word_nodes.get(word, UNKNOWN_NODE) for word in text.vocabulary)])[text.nodes]
        exact = self._stored.log_probs.dtype == np.float32
        tables = Tables(self.trie.suffixes, self.trie.children, *self._stored, 1.0) if exact else self.tables
        predicted = (nodes != 0) & (nodes != START_NODE)
        return _score(tables, self.start_state, nodes)[predicted], nodes[predicted] != UNKNOWN_NODE

    def log_prob(self, sentence: Sequence[Token]) -> float:
        """The natural log probability of a sentence and its end."""
        return float(self.score_text(EncodedCorpus.of([sentence], self.characters, keep_empty=True))[0].sum())

    def perplexity(self, sentences: Sentences) -> Perplexity:
        text = EncodedCorpus.of(sentences, self.characters)
        if not len(text.nodes):
            raise InputError("the text has no words to measure perplexity on")
        log_probs, known = self.score_text(text)
        ends = int(np.count_nonzero(text.nodes == START_NODE))
        tokens = len(known) - ends
        without_oov, with_oov = math.exp(-log_probs[known].mean()), math.exp(-log_probs.mean())
        return Perplexity(without_oov, with_oov, int(np.count_nonzero(~known)) / tokens, tokens, ends)

    def keeping(self, wanted: np.ndarray) -> "NgramModel":
        """The model with only the `wanted` nodes and those that they rest on, normalised again."""
        trie, kept = self.trie.subset(wanted)
        return NgramModel(self.vocabulary, trie, normalised(trie, self.weights.log_probs[kept]))

    def pruned(self, threshold: float) -> "NgramModel":
        """Without the n-grams whose loss raises perplexity by less than the fraction `threshold`, such as 1e-7."""
        return self.keeping(pruning_costs(self.trie, self.weights) >= threshold) if threshold > 0 else self

    def lower_cased(self, to_lowercase: Callable[[str], str] = str.lower) -> "NgramModel":
        """The model with its words, but not its tags, in lower case."""
        return self._respelt(lambda word: to_lowercase(word) if is_word(word) else word)

    def within(self, known: Container[str]) -> "NgramModel":
        """The model with the words that are not `known` pooled in <unk>."""
        return self._respelt(lambda word: word if word in known else UNKNOWN)

    def _respelt(self, spelling: Callable[[str], str]) -> "NgramModel":
        """The model with other spellings. Words that become one pool their probability."""
        words = WordNodes()
        renumbering = words.renumbering([*RESERVED, *map(spelling, self.vocabulary[len(RESERVED) :])])
        if len(words.vocabulary) == len(self.vocabulary):
            return NgramModel(words.vocabulary, self.trie, self._stored)
        trie, (moved,) = union([self.trie], [renumbering], len(words.vocabulary))
        return NgramModel(words.vocabulary, trie, pooled(self.trie, self.weights, trie, moved))

    def save(self, folder: PathLike) -> None:
        """Write the compact form, which `load_lm` memory-maps."""
        write_compact(Path(folder), self.vocabulary, self.trie, self._stored)

    def write_arpa(self, path: PathLike) -> None:
        """Write an ARPA file, compressed if its name ends in .gz or .xz."""
        write_arpa(Path(path), self.vocabulary, self.trie, self.weights)


def load_lm(path: PathLike) -> NgramModel:
    """Read an ARPA file, which may be compressed, or the folder of a compact model."""
    return NgramModel(*(read_compact if Path(path).is_dir() else read_arpa)(Path(path)))


def _natural_logs(stored: np.ndarray) -> np.ndarray:
    return stored if stored.dtype == np.float32 else stored * np.float32(COMPACT_STEP)


@njit(cache=True)
def _score(tables: Tables, start_state: int, nodes: np.ndarray) -> np.ndarray:
    log_probs, state = np.zeros(len(nodes)), start_state
    for place, node in enumerate(nodes):
        if node == START_NODE:
            state = start_state
        elif node:
            log_probs[place], state = advance(tables, state, node - 1)
    return log_probs
