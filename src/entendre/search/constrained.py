"""Label-synchronous beam search with a model's own decoder, constrained to the sentences of a `WordAcceptor`."""

import heapq
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from entendre.acoustic.sequence import Prefix, SequenceScorer
from entendre.search.word_acceptor import Positions, WordAcceptor

_PUNCTUATION = (*".,?!-…。、，？！،؟।", "...")  # what a model may write after any word
_SUBSTITUTES = str.maketrans("ςʼ", "σ'")  # for characters that Parakeet's vocabulary lacks
_MAX_TOKEN_BYTES = 48

Sentence = tuple[str, ...]


@dataclass(frozen=True)
class ConstrainedSearchOptions:
    beam_size: int  # prefixes extended at each step; more is slower and more accurate
    beam: float  # a prefix this many nats below the best complete sentence is dropped
    min_log_prob: float = -np.inf
    max_token_count: int = 400


class _Cursor(NamedTuple):
    """One reading of a token sequence."""

    words: Sentence  # with the word in progress
    positions: Positions  # after `words`
    remainder: bytes  # what is still to be written of the last word or punctuation mark
    allows_punctuation: bool


def find_sentences(
    scorer: SequenceScorer, token_ids: Mapping[bytes, int], acceptor: WordAcceptor, options: ConstrainedSearchOptions
) -> list[tuple[Sentence, float]]:
    """Sentences and their log-probabilities, best first, each summed over tokenisations, case and punctuation."""
    expand = cache(acceptor.expand)

    def list_continuations(cursor: _Cursor) -> Iterator[_Cursor]:
        if cursor.remainder:
            yield cursor
            return
        for word, positions in expand(cursor.positions)[0].items():
            for spelling in _list_spellings(word):
                yield _Cursor((*cursor.words, word), positions, spelling, True)
        for mark in _PUNCTUATION if cursor.allows_punctuation else ():
            yield _Cursor(cursor.words, cursor.positions, mark.encode(), False)

    beam = [(scorer.start(), {_Cursor((), acceptor.start, b"", False)})]
    totals: dict[Sentence, float] = {}
    for _ in range(options.max_token_count):
        candidates: dict[tuple[Prefix, int], set[_Cursor]] = defaultdict(set)
        for prefix, cursors in beam:
            for words in sorted({own.words for own in cursors if not own.remainder and expand(own.positions)[1]}):
                totals[words] = float(np.logaddexp(totals.get(words, -np.inf), prefix.end_log_prob))
        cutoff = max(options.min_log_prob, max(totals.values(), default=-np.inf) - options.beam)
        for prefix, cursors in beam:
            is_viable = (prefix.next_log_probs > cutoff).tolist()
            for cursor in (continuation for own in cursors for continuation in list_continuations(own)):
                for length in range(1, min(len(cursor.remainder), _MAX_TOKEN_BYTES) + 1):
                    token = token_ids.get(cursor.remainder[:length])
                    if token is not None and is_viable[token]:
                        candidates[prefix, token].add(cursor._replace(remainder=cursor.remainder[length:]))
        selected = heapq.nlargest(options.beam_size, candidates, lambda key: (key[0].next_log_probs[key[1]], key[1]))
        if not selected:
            break
        extended = scorer.extend([prefix for prefix, _ in selected], [token for _, token in selected])
        beam = [(prefix, candidates[key]) for prefix, key in zip(extended, selected, strict=True)]
    found = ((words, log_prob) for words, log_prob in totals.items() if log_prob > options.min_log_prob)
    return sorted(found, key=lambda item: (-item[1], item[0]))


def _list_spellings(word: str) -> set[bytes]:
    """Without a space too: after an elision or a hyphen, in a compound, or in a script that has no spaces."""
    word = unicodedata.normalize("NFC", word)
    forms = {word, word.capitalize()}
    forms |= {form.translate(_SUBSTITUTES) for form in forms}
    return {text.encode() for form in forms for text in (f" {form}", form)}
