"""A token-and-duration transducer as an acoustic model."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ConfigDict

from entendre.acoustic.ctc import CtcUnits, run_networks
from entendre.acoustic.sequence import SequenceModel, merge_pieces
from entendre.acoustic.tdt import PredictorState, TdtNetworks, TdtScorer
from entendre.records import Word
from entendre.runtime.onnx import open_network

_MAX_TOKENS_PER_FRAME = 10


class TransducerSettings(BaseModel):
    """The `acoustic` entry of model.json."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["transducer"] = "transducer"
    network: str  # samples to the encoder's side of the joint network
    weights: str  # the prediction network and the joint layer
    frame_s: float
    pieces: list[str | None]
    blank: int
    durations: list[int]


class Emission(NamedTuple):
    token: int
    frame: int
    duration: int  # in frames
    probability: float
    state: PredictorState  # after the token


class TransducerEncoding:
    def __init__(self, frames: np.ndarray, networks: TdtNetworks, settings: TransducerSettings) -> None:
        self.frames, self._networks = frames, networks
        self._initial_state = networks.create_state()
        self.duration_s = len(frames) * settings.frame_s
        self.emissions = list(self._decode_greedily())
        self._written = [emission for emission in self.emissions if settings.pieces[emission.token]]
        times = ((own.frame, min(own.frame + max(own.duration, 1), len(frames))) for own in self._written)
        pieces = [
            Word(settings.pieces[own.token] or "", start * settings.frame_s, end * settings.frame_s, own.probability)
            for own, (start, end) in zip(self._written, times, strict=True)
        ]
        self.words, self._word_offsets = merge_pieces(pieces)

    def create_scorer(self, first: int, end: int) -> TdtScorer:
        """Over the frames between the neighbouring words, with the prediction network's state after the earlier."""
        state, first_frame, end_frame = self._initial_state, 0, len(self.frames)
        if first:
            previous = self._written[self._word_offsets[first] - 1]
            state, first_frame = previous.state, previous.frame + previous.duration
        if end < len(self.words):
            end_frame = self._written[self._word_offsets[end]].frame
        return TdtScorer(self._networks, self.frames[first_frame:end_frame], state)

    def _decode_greedily(self) -> Iterator[Emission]:
        """Each step gives a token or the blank, and the number of frames to advance by."""
        networks, state = self._networks, self._initial_state
        frame = frame_token_count = 0
        while frame < len(self.frames):
            token_probs, duration_probs = networks.join(self.frames[frame] + state.output)
            token, duration = int(token_probs.argmax()), networks.durations[int(duration_probs.argmax())]
            if token != networks.blank:
                state = networks.predict([token], state.lstm)
                yield Emission(token, frame, duration, float(token_probs[0, token]), state)
            frame_token_count = 0 if duration else frame_token_count + 1
            frame += duration or (token == networks.blank or frame_token_count >= _MAX_TOKENS_PER_FRAME)


class TransducerModel(SequenceModel):
    short_command_calibration = -10.7, 0.72  # Parakeet TDT 0.6B v3, on Lithuanian words

    def __init__(
        self, directory: Path, settings: TransducerSettings, language: str, threads: int | None = None
    ) -> None:
        token_ids = {piece.encode(): token for token, piece in enumerate(settings.pieces) if piece}
        symbols = unicodedata.normalize("NFD", "".join(filter(None, settings.pieces)).lower())
        letters = {symbol for symbol in symbols if unicodedata.category(symbol)[0] in "LM"} | set("' ")
        super().__init__(token_ids, CtcUnits([None, *sorted(letters)], blank=0), language)
        self.settings = settings
        self._encoder = open_network(directory / settings.network, threads)
        weights = safetensors.numpy.load_file(directory / settings.weights)
        self.networks = TdtNetworks(weights, settings.blank, settings.durations)

    def encode(self, samples: np.ndarray) -> TransducerEncoding:
        return TransducerEncoding(run_networks([self._encoder], samples), self.networks, self.settings)
