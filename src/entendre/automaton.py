"""Weighted automata over words and semantic tags: the one form that grammars, n-gram loops and transcripts all take."""

from __future__ import annotations

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from entendre.text.tags import CLOSE, STAR, SemanticTag, Token

# An arc's label is an index into `Automaton.tokens`, or one of these. A call of nonterminal k is CALL - k.
ANY_WORD, EPSILON, RETURN, CALL = 0, -1, -2, -3
ARC = np.dtype([("source", "<i4"), ("label", "<i4"), ("target", "<i4"), ("weight", "<f4")])

MAIN, FILLERS, BOOSTED = "main", "fillers", "boosted"  # nonterminals with a role of their own


@dataclass(frozen=True)
class Automaton:
    """Named nonterminals that call one another, so that a list stands once however often it is used.

    A sentence is a path from the entry of `MAIN` to a RETURN arc. Weights are natural logs.
    """

    tokens: list[Token]  # tokens[ANY_WORD] is ""
    nonterminals: dict[str, int]  # each nonterminal's entry state, in the order that calls count them
    arcs: np.ndarray  # of ARC
    state_count: int

    def get_tag_names(self, kind: str) -> list[str]:
        """The names of the intents (`intent`) or slots (`open`)."""
        return [token.name for token in self.tokens if isinstance(token, SemanticTag) and token.kind == kind]

    def get_words(self) -> list[str]:
        """The words of its sentences, without those that are only fillers."""
        arcs = self.arcs[self.arcs["label"] > ANY_WORD]
        # The fillers are the last nonterminal to be built, so their states are the highest, their entry apart.
        entry = self.nonterminals.get(FILLERS, -1)
        first = arcs["target"][arcs["source"] == entry].min(initial=self.state_count)
        labels = np.unique(arcs["label"][arcs["target"] < first])
        return [token for label in labels if isinstance(token := self.tokens[label], str)]

    def sample_sentences(self, rng: random.Random, nonterminal: str = MAIN) -> Iterator[list[Token]]:
        """Endless sentences without fillers, "" standing for any word. Arcs take turns, so every value comes up."""
        entries = list(self.nonterminals.values())
        excluded_labels = [CALL - index for index, name in enumerate(self.nonterminals) if name == FILLERS]
        outgoing_arcs: list[list[tuple[int, int, int]]] = [[] for _ in range(self.state_count)]
        for index, (source, label, target, _) in enumerate(self.arcs.tolist()):
            if label not in excluded_labels:
                outgoing_arcs[source].append((index, label, target))
        visit_counts: Counter[int] = Counter()
        dead_end_count = 0  # an empty list is one
        while dead_end_count < 1000:
            sentence, stack = [], [self.nonterminals[nonterminal]]
            while stack and (choices := outgoing_arcs[stack[-1]]):
                index, label, stack[-1] = min(choices, key=lambda arc: visit_counts[arc[0]] + 2 * rng.random())
                visit_counts[index] += 1
                if label == RETURN:
                    stack.pop()
                elif label <= CALL:
                    stack.append(entries[CALL - label])
                elif label != EPSILON:
                    sentence.append(self.tokens[label])
            dead_end_count = dead_end_count + 1 if stack else 0
            if not stack:
                yield sentence

    def save(self, directory: Path) -> None:
        header = {"tokens": self.tokens, "parts": self.nonterminals, "states": self.state_count}
        (directory / "domain.json").write_text(json.dumps(header, ensure_ascii=False), encoding="utf-8")
        np.save(directory / "domain.npy", self.arcs)

    @staticmethod
    def load(directory: Path) -> Automaton:
        header = json.loads((directory / "domain.json").read_text(encoding="utf-8"))
        tokens = [token if isinstance(token, str) else SemanticTag(*token) for token in header["tokens"]]
        return Automaton(tokens, header["parts"], np.load(directory / "domain.npy"), header["states"])


class AutomatonBuilder:
    def __init__(self) -> None:
        self._labels: dict[Token, int] = {"": ANY_WORD}
        self._nonterminals: dict[str, tuple[int, int]] = {}
        self._arcs: list[tuple[int, int, int, float]] = []
        self.state_count = 0

    def state(self) -> int:
        self.state_count += 1
        return self.state_count - 1

    def entry(self, nonterminal: str) -> int:
        """The state where a nonterminal begins. A nonterminal exists from its first mention."""
        if nonterminal not in self._nonterminals:
            self._nonterminals[nonterminal] = len(self._nonterminals), self.state()
        return self._nonterminals[nonterminal][1]

    def arc(self, source: int, token: Token | None, target: int | None = None, weight: float = 0.0) -> int:
        """Add an arc that reads a token ("" is any word, None is nothing), and return its target: new by default."""
        label = EPSILON if token is None else self._labels.setdefault(token, len(self._labels))
        return self._add_arc(source, label, target, weight)

    def chain(self, source: int, tokens: Iterable[Token]) -> int:
        for token in tokens:
            source = self.arc(source, token)
        return source

    def call(self, source: int, nonterminal: str, target: int | None = None, weight: float = 0.0) -> int:
        self.entry(nonterminal)
        return self._add_arc(source, CALL - self._nonterminals[nonterminal][0], target, weight)

    def finish(self, state: int) -> None:
        """Let the nonterminal end here."""
        self._add_arc(state, RETURN, state, 0.0)

    def _add_arc(self, source: int, label: int, target: int | None, weight: float) -> int:
        target = self.state() if target is None else target
        self._arcs.append((source, label, target, weight))
        return target

    def build(self) -> Automaton:
        entries = {name: entry for name, (_, entry) in self._nonterminals.items()}
        return Automaton(list(self._labels), entries, np.array(self._arcs, ARC), self.state_count)


def phrases(nonterminal: str, sentences: Iterable[Sequence[Token]], weight_per_word: float = 0.0) -> Automaton:
    """A nonterminal that reads any one of `sentences`, to stand in for the nonterminal of that name."""
    # In arrays, because a caller waits for this with thousands of phrases. State 0 is the entry, and 1 the end.
    sentences = [tokens for tokens in sentences if tokens]
    tokens = ["", *chain.from_iterable(sentences)]
    ends = np.cumsum([len(tokens) for tokens in sentences], dtype=int)
    arcs = np.zeros(len(tokens), ARC)
    arcs["label"] = arcs["source"] = np.arange(len(tokens))
    arcs["target"], arcs["weight"] = arcs["source"] + 1, weight_per_word
    arcs["target"][ends] = 1
    arcs["source"][np.append(1, ends + 1)[:-1]] = 0
    arcs[0] = 1, RETURN, 1, 0.0
    return Automaton(tokens, {nonterminal: 0}, arcs, len(tokens) + 1)


def build_word_loop(vocabulary: Iterable[Token], *, any_word: bool = True) -> Automaton:
    """Any sequence of the vocabulary's words and tags, with slot tags balanced and an optional final intent.

    Under an n-gram model this is its search space. With tags alone for a vocabulary, it is greedy decoding.
    """
    builder = AutomatonBuilder()
    outside, opened, inside, done = builder.entry(MAIN), builder.state(), builder.state(), builder.state()
    word, word_end = builder.entry("word"), builder.state()
    for state in (outside, done, word_end):
        builder.finish(state)
    for source, target in ((outside, outside), (opened, inside), (inside, inside)):
        builder.call(source, "word", target)
    builder.call(word, BOOSTED, word_end)
    if any_word:
        builder.arc(word, "", word_end)
    for token in vocabulary:
        if isinstance(token, str):
            builder.arc(word, token, word_end)
        elif token == CLOSE:
            builder.arc(inside, token, outside)
        else:
            builder.arc(outside, token, outside if token == STAR else opened if token.kind == "open" else done)
    return builder.build()
