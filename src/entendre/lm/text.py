"""Sentences as one array of numbers, the form in which they are counted and scored."""

from array import array
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from entendre.text.tags import SPACE, SemanticTag, Token, from_lm_word, to_lm_word

UNKNOWN, START, END = RESERVED = ("<unk>", "<s>", "</s>")  # every vocabulary begins with these
UNKNOWN_NODE, START_NODE, END_NODE = 1, 2, 3

Sentences = Iterable[Sequence[Token]]


class WordNodes(dict[Token, int]):
    """A vocabulary that grows as it is asked. A word's node is its index plus one."""

    def __init__(self) -> None:
        super().__init__({UNKNOWN: UNKNOWN_NODE, START: START_NODE, END: END_NODE})
        self.vocabulary = list(RESERVED)

    def __missing__(self, token: Token) -> int:
        if isinstance(token, SemanticTag):
            return self[to_lm_word(token)]
        self.vocabulary.append(token)
        node = self[token] = len(self.vocabulary)
        return node

    def renumbering(self, words: Iterable[str]) -> np.ndarray:
        """For another vocabulary, an array from its nodes to these."""
        return np.array([0, *map(self.__getitem__, words)], np.uint32)


@dataclass(frozen=True, eq=False)
class EncodedCorpus:
    vocabulary: list[str]
    nodes: np.ndarray  # uint32; each sentence is <s>, its words, </s> and a 0

    @classmethod
    def of(cls, sentences: Sentences, characters: bool = False, keep_empty: bool = False) -> "EncodedCorpus":
        """Strings are taken as a vocabulary spells them. Any <s> and </s> among them are left out."""
        words, nodes = WordNodes(), array("I")
        for sentence in sentences:
            if START in sentence or END in sentence:
                sentence = [token for token in sentence if token not in (START, END)]
            if sentence or keep_empty:
                tokens = _spelt(sentence) if characters else sentence
                nodes.fromlist([START_NODE, *map(words.__getitem__, tokens), END_NODE, 0])
        if characters:
            words.renumbering([SPACE])  # it is what tells a character model from a word model
        return cls(words.vocabulary, np.frombuffer(nodes, np.uint32))

    def within(self, known: Container[str]) -> "EncodedCorpus":
        """The same text with <unk> for the words that are not `known`."""
        words = WordNodes()
        renumbered = words.renumbering(w if w in known or w in RESERVED else UNKNOWN for w in self.vocabulary)
        return EncodedCorpus(words.vocabulary, renumbered[self.nodes])


def is_word(token: Token) -> bool:
    """False for marks, in either spelling, and for <unk>, <s> and </s>."""
    return isinstance(token, str) and token not in RESERVED and isinstance(from_lm_word(token), str)


def _spelt(sentence: Sequence[Token]) -> Iterator[Token]:
    """Characters, with SPACE between two words that no mark separates."""
    after_word = False
    for token in sentence:
        if isinstance(token, str) and is_word(token):
            if after_word:
                yield SPACE
            yield from map(to_lm_word, from_lm_word(token))
        else:
            yield token
        after_word = is_word(token)
