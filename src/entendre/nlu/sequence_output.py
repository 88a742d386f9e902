"""The encoder output of a transducer or Whisper, which scores hypotheses with the model's own decoder."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np

from entendre.acoustic.sequence import SequenceEncoding, SequenceModel, SequenceScorer
from entendre.audio.segment import SpeechSegment
from entendre.automaton import MAIN, phrases
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import Hypothesis
from entendre.nlu.paths import read_hypothesis
from entendre.records import Word
from entendre.search.constrained import ConstrainedSearchOptions, Sentence, find_sentences
from entendre.search.decoder import Decoder
from entendre.search.path import Path
from entendre.text.locale import get_locale
from entendre.text.sound_key import compute_sound_key
from entendre.text.tags import Token

_HYPOTHESIS_SEARCH = ConstrainedSearchOptions(beam_size=3, beam=3.0)
_DOMAIN_SEARCH = ConstrainedSearchOptions(beam_size=8, beam=5.0, min_log_prob=-20.0, max_token_count=24)
_MAX_SHORT_COMMAND_S = 2.5  # of speech
_MAX_EDGE_FRAMES = 8  # about one letter, which a wildcard may have dropped at either end


@dataclass(frozen=True, eq=False)
class SequenceOutput(EncoderOutput):
    model: SequenceModel = field(kw_only=True)
    # Each with its start in the recording. Concatenated outputs have several.
    encodings: tuple[tuple[float, SequenceEncoding], ...] = field(kw_only=True)

    has_acoustic_log_probs = False

    @classmethod
    def encode(cls, model: SequenceModel, decoder: Decoder, segment: SpeechSegment) -> Self:
        if not segment.samples.any():
            log_probs = np.zeros((0, len(model.units.topology.pieces)), np.float32)
            return cls(log_probs, decoder, segment.start, model=model, encodings=())
        encoding = model.encode(segment.samples)
        log_probs = model.synthesise_log_probs(encoding.words, encoding.duration_s)
        return cls(log_probs, decoder, segment.start, model=model, encodings=((segment.start, encoding),))

    def score_hypothesis(self, words: Sequence[str], start_s: float = 0.0, end_s: float | None = None) -> float:
        if not (scorer := self._create_scorer(start_s, end_s)):
            return super().score_hypothesis(words, start_s, end_s)
        if not words:
            return scorer.start().end_log_prob
        acceptor = self.decoder.with_nonterminal([MAIN], phrases(MAIN, [words])).create_word_acceptor()
        sentences = find_sentences(scorer, self.model.token_ids, acceptor, _HYPOTHESIS_SEARCH)
        return sentences[0][1] if sentences else -np.inf

    def move(self, start_s: float) -> Self:
        return replace(self, start_s=start_s, encodings=())  # an encoding holds the words that were cut out

    def get_written_transcript(self) -> Sequence[Word]:
        words = (word.shifted(offset_s) for offset_s, encoding in self.encodings for word in encoding.words)
        return [
            replace(word, text=word.text.strip())
            for word in words
            if word.text.strip() and 0 <= ((word.start or 0) + (word.end or 0)) / 2 - self.start_s <= self.duration_s
        ]

    def concatenate(self, following: Self) -> Self:
        return replace(super().concatenate(following), encodings=self.encodings + following.encodings)

    def restore_wildcard_words(self, path: Path) -> Path:
        """Give a wildcard the transcript's words. It would drop spaces and letters, whose edits cost less than it."""
        if not path.oov_words or not (transcribed := self.decoder.find_paths(self.log_probs)):
            return path
        words = [
            (str(word), span) for word, span in zip(transcribed[0].tokens, transcribed[0].spans, strict=True) if span
        ]
        tokens: list[Token] = []
        spans: list[tuple[int, int] | None] = []
        oov_words: list[str] = []
        for token, span in zip(path.tokens, path.spans, strict=True):
            replacement: Sequence[tuple[Token, tuple[int, int] | None]] = [(token, span)]
            if span and token in path.oov_words:
                covered = [(word, own) for word, own in words if span[0] <= sum(own) / 2 <= span[1]]
                if covered and np.allclose([covered[0][1][0], covered[-1][1][1]], span, atol=_MAX_EDGE_FRAMES):
                    replacement = covered
                oov_words += (str(word) for word, _ in replacement)
            tokens += (word for word, _ in replacement)
            spans += (own for _, own in replacement)
        return replace(path, tokens=tokens, spans=spans, oov_words=tuple(oov_words))

    def rescore_short_command(self, grammar: Decoder, matched: Sequence[Hypothesis]) -> list[Hypothesis]:
        """On a short clip the transcript drifts into other spellings and languages, which `grammar` rules out.

        The result is empty where word-by-word verification applies: the speech is long, or the transcript shares a
        word with the command or sounds the same.
        """
        language, transcribed = self.model.language, [word.text for word in self.transcript]
        expected = [word.text for hypothesis in matched[:1] for word in hypothesis.words]
        sound_keys = {"".join(compute_sound_key(text, language) for text in own) for own in (transcribed, expected)}
        if len(sound_keys) == 1 or set(transcribed) & set(expected):
            return []
        sentences = self.find_short_sentences(grammar)
        if sentences is None or (sentences and set(transcribed) & set(sentences[0][0])):
            return []
        if not sentences or set(transcribed) & set(get_locale(language).negations):
            return [replace(hypothesis, decoder_probability=0.0) for hypothesis in matched]
        midpoint, slope = self.model.short_command_calibration
        probability = 1 / (1 + math.exp(-slope * (sentences[0][1] - midpoint)))
        return [
            hypothesis
            for sentence, log_prob in sentences
            for hypothesis in self._parse_sentence(grammar, sentence, log_prob, probability)
        ]

    def find_short_sentences(self, grammar: Decoder) -> list[tuple[Sentence, float]] | None:
        """The likeliest sentences of `grammar` with their log-probabilities; None if the speech is not short."""
        start_s, end_s = self._get_speech_span()
        if not 0 < end_s - start_s <= _MAX_SHORT_COMMAND_S or not (scorer := self._create_scorer(0.0, None)):
            return None
        return find_sentences(scorer, self.model.token_ids, grammar.create_word_acceptor(), _DOMAIN_SEARCH)

    def _get_speech_span(self) -> tuple[float, float]:
        return (self.transcript[0].start or 0.0, self.transcript[-1].end or 0.0) if self.transcript else (0.0, 0.0)

    def _parse_sentence(
        self, grammar: Decoder, sentence: Sentence, log_prob: float, probability: float
    ) -> Iterator[Hypothesis]:
        """Its words share the transcript's time span in proportion to their lengths."""
        offsets = np.cumsum([0, *map(len, sentence)])
        times = np.interp(offsets, [0, offsets[-1]], self._get_speech_span()).tolist()
        words = [Word(text, *span, probability) for text, span in zip(sentence, pairwise(times), strict=True)]
        log_probs = self.model.confusion_model.compute_log_probs(words, self.duration_s)
        for path in grammar.find_paths(log_probs):
            hypothesis = read_hypothesis(grammar, replace(path, score=log_prob), log_probs)
            yield replace(hypothesis, is_forced=True, decoder_probability=probability)

    def _create_scorer(self, start_s: float, end_s: float | None) -> SequenceScorer | None:
        """None for a span that is not within one encoding, or that `find_word_range` refuses."""
        start_s, end_s = self.start_s + start_s, self.start_s + (self.duration_s if end_s is None else end_s)
        overlapping = [
            (offset_s, encoding)
            for offset_s, encoding in self.encodings
            if offset_s < end_s and start_s < offset_s + encoding.duration_s
        ]
        if len(overlapping) != 1:
            return None
        offset_s, encoding = overlapping[0]
        word_range = self.model.find_word_range(encoding.words, start_s - offset_s, end_s - offset_s)
        return encoding.create_scorer(*word_range) if word_range else None
