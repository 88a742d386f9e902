"""Whisper as an acoustic model, held to one language."""

import codecs
import json
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from entendre.acoustic.any_script import AnyScriptUnits
from entendre.acoustic.sequence import SequenceModel, merge_pieces
from entendre.acoustic.whisper_decoder import (
    WhisperDecoder,
    WhisperScorer,
    align_tokens,
    get_cache_length,
    truncate_cache,
)
from entendre.audio import SAMPLE_RATE
from entendre.errors import InputError
from entendre.records import Word
from entendre.runtime.onnx import open_network
from entendre.text.locale import base_language

WHISPER_FRAME_S = 0.02
PADDING_STRIDE = 8  # one frame of the stored padding stands for this many
_TAIL_S = 0.5  # of real padding: the last frames attend closely to what follows them
_MIN_TOKEN_LIMIT, _MAX_TOKENS_PER_S = 8, 25  # only a repetition loop reaches the limit
_LAST_ALPHABETIC = "\u11ff"  # the end of the Hangul jamo; ideographs and syllabaries come later
_LANGUAGE_ALIASES = {"nb": "no", "jv": "jw", "fil": "tl", "cmn": "zh"}


def get_whisper_language(language: str) -> str:
    return _LANGUAGE_ALIASES.get(base_language(language), base_language(language))


class WhisperSettings(BaseModel):
    """The `acoustic` entry of model.json."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["whisper"] = "whisper"
    encoder: str
    decoder: str
    tokens: str  # a JSON list of each text token's bytes in hexadecimal; the next id ends a transcript
    prompts: dict[str, list[int]]  # the tokens that start a transcript, by language
    suppressed_tokens: list[int]
    max_token_count: int

    def get_prompt(self, language: str) -> list[int]:
        code = get_whisper_language(language)
        if code not in self.prompts:
            raise InputError(
                f"this Whisper model has no language {language!r}; it has {' '.join(sorted(self.prompts))}"
            )
        return self.prompts[code]


class WhisperEncoding:
    def __init__(self, decoder: WhisperDecoder, prompt: list[int], tokens: Sequence[bytes], duration_s: float) -> None:
        self.duration_s, self._decoder = duration_s, decoder
        (step,) = decoder.run([decoder.empty_cache], [prompt])
        self._steps, self.tokens = [step], list[int]()  # steps[i] predicts tokens[i]; only the last has a cache
        limit = min(_MIN_TOKEN_LIMIT + _MAX_TOKENS_PER_S * duration_s, decoder.max_token_count - len(prompt))
        while len(self.tokens) < limit and (token := int(step.log_probs.argmax())) != decoder.end_token:
            (step,) = decoder.run([step.cache], [[token]])
            self._steps[-1:] = self._steps[-1]._replace(cache=[]), step
            self.tokens.append(token)
        frame_count = max(int(duration_s / WHISPER_FRAME_S), 1)
        attention = np.array([own.attention[:frame_count] for own in self._steps])
        self._start_times = WHISPER_FRAME_S * align_tokens(attention)
        self.words, self._word_offsets = merge_pieces(list(self._read_pieces(tokens)))

    def create_scorer(self, first: int, end: int) -> WhisperScorer:
        """The decoder reads the transcript before the range, and must then predict the first token after it."""
        first, end = self._word_offsets[first], self._word_offsets[end]
        following = [*self.tokens, self._decoder.end_token][end]
        cache = self._steps[-1].cache
        cache = truncate_cache(cache, get_cache_length(cache) - len(self.tokens) + first)
        return WhisperScorer(self._decoder, self._steps[first]._replace(cache=cache), following)

    def _read_pieces(self, token_bytes: Sequence[bytes]) -> Iterator[Word]:
        """A token may end inside a character; its piece is then empty."""
        decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        for index, token in enumerate(self.tokens):
            start_s, end_s = self._start_times[index : index + 2].tolist()
            yield Word(decode(token_bytes[token]), start_s, end_s, float(np.exp(self._steps[index].log_probs[token])))


class WhisperModel(SequenceModel):
    short_command_calibration = -5.6, 0.70  # Whisper small, on Arabic words

    def __init__(self, directory: Path, settings: WhisperSettings, language: str, threads: int | None = None) -> None:
        self._settings, self._prompt = settings, settings.get_prompt(language)
        self._tokens = list(map(bytes.fromhex, json.loads((directory / settings.tokens).read_bytes())))
        symbols = set(unicodedata.normalize("NFD", b" ".join(self._tokens).decode(errors="ignore").lower()))
        letters = (own for own in symbols if own <= _LAST_ALPHABETIC and unicodedata.category(own)[0] in "LM")
        super().__init__({text: token for token, text in enumerate(self._tokens)}, AnyScriptUnits(letters), language)
        self._encoder = open_network(directory / settings.encoder, threads)
        self._decoder = open_network(directory / settings.decoder, threads)
        self._suppressed_tokens = [token for token in settings.suppressed_tokens if token < len(self._tokens)]

    def encode(self, samples: np.ndarray) -> WhisperEncoding:
        names = [output.name for output in self._encoder.get_outputs()]
        padded = np.pad(samples, (0, round(_TAIL_S * SAMPLE_RATE)))[None]
        memory = dict(zip(names, self._encoder.run(names, {"samples": padded}), strict=True))
        decoder = WhisperDecoder(
            self._decoder, memory, len(self._tokens), self._suppressed_tokens, self._settings.max_token_count
        )
        return WhisperEncoding(decoder, self._prompt, self._tokens, len(samples) / SAMPLE_RATE)
