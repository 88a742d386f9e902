"""Typed text as an encoder output, so that it enters the same search as speech: each byte is a certain frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np

from entendre.acoustic.base import Topology
from entendre.errors import LimitError
from entendre.nlu.encoder_output import EncoderOutput
from entendre.records import Result, Word
from entendre.search.decoder import Decoder
from entendre.text.normalise import normalise_text, split_written
from entendre.text.tags import SemanticTag, Token

MAX_CHARACTERS = 10_000
_IMPOSSIBLE = -1e4
_PAUSE_MARKS = ".,;:!?…—–-"
_PUNCTUATION = '.,;:!?…"«»“”„ '


class ByteUnits:
    """UTF-8, so that any script can be spelt. Hyphens and apostrophes are typed too inconsistently to count."""

    topology = Topology((None, *map(chr, range(1, 256))), blank=0)

    def spell(self, token: Token) -> Sequence[str]:
        return [""] if isinstance(token, SemanticTag) else [_to_symbols(token)]

    def write(self, units: Sequence[int]) -> str:
        return bytes(units).decode(errors="ignore")


@dataclass(frozen=True, eq=False, kw_only=True)
class TextOutput(EncoderOutput):
    """Its times are frame indices, and never reach a result."""

    words: tuple[Word, ...]  # normalised
    token_indices: tuple[int, ...]  # of each word, in `tokens`
    tokens: tuple[str, ...]  # the text as typed, split at spaces outside written forms such as "10 000"
    language: str

    has_acoustic_log_probs = False
    is_exact = True

    @classmethod
    def encode(cls, text: str, language: str) -> TextOutput:
        if len(text) > MAX_CHARACTERS:
            raise LimitError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
        tokens = split_written(text, language)
        units: list[int] = []
        words, token_indices = [], []
        for token_index, token in enumerate(tokens):
            for word in normalise_text(token, language):
                start = len(units)
                units += [unit for symbol in f"{_to_symbols(word)} " for unit in (ord(symbol), 0)]
                words.append(Word(word, start, len(units) - 2))
                token_indices.append(token_index)
        log_probs = np.full((len(units), 256), _IMPOSSIBLE, np.float32)
        log_probs[np.arange(len(units)), units] = 0
        return cls(
            log_probs,
            _get_byte_decoder(),
            words=tuple(words),
            token_indices=tuple(token_indices),
            tokens=tuple(tokens),
            language=language,
        )

    @cached_property
    def transcript(self) -> tuple[Word, ...]:
        return self.words

    def select(self, start_s: float, end_s: float | None) -> Self:
        selected = super().select(start_s, end_s)
        offset = selected.start_s - self.start_s
        indices = self._find_word_indices(offset, offset + selected.duration_s)
        return replace(
            selected,
            words=tuple(self.words[index].shifted(-offset) for index in indices),
            token_indices=tuple(self.token_indices[index] for index in indices),
        )

    def select_words(self, first: int, last: int) -> Self:
        return self.select(self.words[first].start or 0, self.words[last].start if last < len(self.words) else None)

    def has_pause(self, index: int, min_duration_s: float) -> bool:
        """Punctuation stands for a pause."""
        previous, following = self.token_indices[index - 1 : index + 1]
        return any(token[-1] in _PAUSE_MARKS for token in self.tokens[previous:following])

    def concatenate(self, following: Self) -> Self:
        """`following` comes directly after this text."""
        offset = len(self.tokens) * (following.tokens is not self.tokens)
        return replace(
            self,
            log_probs=np.concatenate([self.log_probs, following.log_probs]),
            words=self.words + tuple(word.shifted(self.duration_s) for word in following.words),
            token_indices=self.token_indices + tuple(index + offset for index in following.token_indices),
            tokens=self.tokens + following.tokens if offset else self.tokens,
        )

    def get_written_transcript(self) -> Sequence[Word]:
        return [Word(self.tokens[index]) for index in dict.fromkeys(self.token_indices)]

    def get_written_form(self, words: Sequence[Word]) -> str | None:
        """The typed tokens, with their digits and capitals, unless `words` cover only a part of a token."""
        if not (indices := self._find_word_indices(words[0].start or 0, words[-1].end or 0)):
            return None
        first, last = self.token_indices[indices[0]], self.token_indices[indices[-1]]
        written = " ".join(self.tokens[first : last + 1]).strip(_PUNCTUATION)
        normalised = "".join(normalise_text(written, self.language))
        return written if _to_symbols(normalised) == _to_symbols("".join(word.text for word in words)) else None

    def to_recording_time(self, result: Result) -> Result:
        return replace(
            result,
            words=tuple(Word(word.text) for word in result.words),
            slots=tuple(replace(slot, start=None, end=None) for slot in result.slots),
        )

    def _find_word_indices(self, start: float, end: float) -> list[int]:
        return [index for index, word in enumerate(self.words) if start < (word.end or 0) and (word.start or 0) < end]


def _to_symbols(word: str) -> str:
    return word.replace("-", "").replace("'", "").encode().decode("latin-1")


@cache
def _get_byte_decoder() -> Decoder:
    return Decoder(ByteUnits(), frame_s=1.0)
