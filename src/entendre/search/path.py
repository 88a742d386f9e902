"""A path through the frames, and the words on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from entendre.records import Result, Word
from entendre.text.clitics import is_attached
from entendre.text.tags import SPACE, Token

_CTC_TAIL_S = 0.12  # a CTC unit fires early in its sound, so a word goes on after its last one
_HMM_SCALE = 10.0  # an HMM scales its scores down by about this much, to weigh them against the n-gram model


@dataclass(frozen=True)
class Path:
    tokens: list[Token]
    spans: list[tuple[int, int] | None]  # each token's first frame and the one after its last; None if it is silent
    frame_units: np.ndarray  # (frames,)
    score: float  # with the language model and every penalty
    acoustic_score: float
    oov_words: tuple[str, ...] = ()  # the words that were spelt freely


def join_characters(path: Path) -> Path:
    """Make words of a path whose tokens are characters."""
    tokens: list[Token] = []
    spans: list[tuple[int, int] | None] = []
    for (before, token), span in zip(pairwise([SPACE, *path.tokens]), path.spans, strict=True):
        if token == SPACE:
            continue
        if isinstance(token, str) and isinstance(before, str) and before != SPACE and span and (start := spans.pop()):
            token, span = f"{tokens.pop()}{token}", (start[0], span[1])
        tokens.append(token)
        spans.append(span)
    return replace(path, tokens=tokens, spans=spans)


class AttachedWord(Word):
    """A word that is written without a space before it."""


def read_path(path: Path, log_probs: np.ndarray, frame_s: float, blank: int | None, is_grammar: bool = False) -> Result:
    """The words of a path, without its tags. A grammar's templates may split an elision: "l'" and "entrée"."""
    words = _words(path, log_probs, frame_s, blank)
    for index, (previous, word) in enumerate(pairwise(list(words)) if is_grammar else (), 1):
        if is_attached(previous.text, word.text):
            words[index] = AttachedWord(**vars(word))
    confidence = sum(word.confidence for word in words) / len(words) if words else 0.0
    return Result(text=join_words(words), confidence=confidence, words=tuple(words))


def join_words(words: Sequence[Word]) -> str:
    """The words as text."""
    pieces = (word.text if isinstance(word, AttachedWord) else f" {word.text}" for word in words)
    return "".join(pieces).removeprefix(" ")


def _words(path: Path, log_probs: np.ndarray, frame_s: float, blank: int | None) -> list[Word]:
    chosen = log_probs[np.arange(len(log_probs)), path.frame_units]
    if blank is None:  # likelihoods, not probabilities
        top = log_probs.max(axis=1)
        chosen = _HMM_SCALE * (chosen - top) - np.log(np.exp(_HMM_SCALE * (log_probs - top[:, None])).sum(axis=1))
    sounded = path.frame_units != blank
    total, count = (np.concatenate([[0], np.cumsum(values)]).tolist() for values in (chosen * sounded, sounded))
    said = [
        (token, span or (0, 0)) for token, span in zip(path.tokens, path.spans, strict=True) if isinstance(token, str)
    ]
    tail_s = 0.0 if blank is None else _CTC_TAIL_S
    return [
        Word(
            text,
            start * frame_s,
            min(end * frame_s + tail_s, following * frame_s),
            min(float(np.exp((total[end] - total[start]) / max(count[end] - count[start], 1))), 1.0),
        )
        for (text, (start, end)), (_, (following, _)) in pairwise([*said, ("", (len(log_probs), 0))])
    ]
