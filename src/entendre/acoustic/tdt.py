"""The decoder of a token-and-duration transducer (Xu et al. 2023): its networks, and the forward algorithm."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from entendre.acoustic.sequence import Prefix

_BLOCK_FRAMES = 12  # the joint network is evaluated for this many frames at a time
_MIN_RELATIVE_PROBABILITY = 1e-11  # alignments this far below a prefix's best are not followed into another block


class PredictorState(NamedTuple):
    output: np.ndarray  # (batch, width)
    lstm: np.ndarray  # (batch, layer_count, 2, width): each layer's hidden state and cell


class TdtNetworks:
    def __init__(self, weights: Mapping[str, np.ndarray], blank: int, durations: Sequence[int]) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in weights.items()}
        self.blank, self.durations = blank, durations
        self.token_count = len(weights["head.bias"]) - len(durations)

    def create_state(self) -> PredictorState:
        layer_count = sum(name.startswith("lstm.weight_ih") for name in self._weights)
        width = self._weights["embedding.weight"].shape[1]
        return self.predict([self.blank], np.zeros((1, layer_count, 2, width), np.float32))

    def predict(self, tokens: Sequence[int], lstm: np.ndarray) -> PredictorState:
        """One step of the prediction network."""
        weights, lstm = self._weights, lstm.copy()
        values = weights["embedding.weight"][list(tokens)]
        for layer, (hidden, cell) in enumerate(lstm.transpose(1, 2, 0, 3)):
            gates = values @ weights[f"lstm.weight_ih_l{layer}"].T + weights[f"lstm.bias_ih_l{layer}"]
            gates += hidden @ weights[f"lstm.weight_hh_l{layer}"].T + weights[f"lstm.bias_hh_l{layer}"]
            input_gate, forget_gate, _, output_gate = np.split(0.5 + 0.5 * np.tanh(gates / 2), 4, axis=1)
            cell[:] = forget_gate * cell + input_gate * np.tanh(np.split(gates, 4, axis=1)[2])
            values = hidden[:] = output_gate * np.tanh(cell)
        return PredictorState(values @ weights["decoder_projector.weight"].T + weights["decoder_projector.bias"], lstm)

    def join(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The token and duration probabilities for rows of an encoder frame plus a predictor output."""
        logits = np.maximum(sums, 0) @ self._weights["head.weight"].T
        logits += self._weights["head.bias"]
        tokens, durations = np.split(logits, [-len(self.durations)], axis=1)
        return _compute_softmax(tokens), _compute_softmax(durations)


@dataclass
class _Lattice:
    """One prefix's row of the alignment lattice. Probabilities are divided by exp(`log_scale`)."""

    lstm: np.ndarray
    log_scale: float
    forward: np.ndarray  # by frame: that the prefix has been emitted, and the decoder is at this frame
    blocks: list[tuple[int, np.ndarray, np.ndarray]]  # the first frame, and `join` of the frames from there


class TdtScorer:
    """Sums over all alignments. One that steps past the last frame has ended, as in greedy decoding."""

    def __init__(self, networks: TdtNetworks, frames: np.ndarray, initial_state: PredictorState) -> None:
        self._networks, self._frames, self._initial_state = networks, frames, initial_state
        self._padded_length = len(frames) + max(networks.durations) + 1

    def start(self) -> Prefix:
        return self._follow_blanks(self._initial_state, np.eye(1, self._padded_length), [0.0])[0]

    def extend(self, prefixes: Sequence[Prefix], tokens: Sequence[int]) -> list[Prefix]:
        arrivals = np.zeros((len(tokens), self._padded_length))
        for arrival, prefix, token in zip(arrivals, prefixes, tokens, strict=True):
            for first, token_probs, duration_probs in prefix.state.blocks:
                emitted = prefix.state.forward[first : first + len(token_probs)] * token_probs[:, token]
                for column, duration in enumerate(self._networks.durations):
                    arrival[first + duration : first + duration + len(emitted)] += emitted * duration_probs[:, column]
        scales = np.maximum(arrivals.max(axis=1), np.finfo(float).tiny)
        log_scales = np.log(scales) + [prefix.state.log_scale for prefix in prefixes]
        state = self._networks.predict(tokens, np.array([prefix.state.lstm for prefix in prefixes]))
        return self._follow_blanks(state, arrivals / scales[:, None], log_scales.tolist())

    def _follow_blanks(self, state: PredictorState, forward: np.ndarray, log_scales: list[float]) -> list[Prefix]:
        frame_count, networks = len(self._frames), self._networks
        lattices = [_Lattice(*fields, []) for fields in zip(state.lstm, log_scales, forward, strict=True)]
        first = 0
        while len(live := np.flatnonzero(forward[:, first:frame_count].max(axis=0) > _MIN_RELATIVE_PROBABILITY)):
            first += live[0]
            frames = self._frames[first : first + _BLOCK_FRAMES]
            sums = (state.output[:, None] + frames).reshape(-1, frames.shape[1])
            token_probs, duration_probs = (
                probs.reshape(len(forward), len(frames), -1) for probs in networks.join(sums)
            )
            # forward[t + max(d, 1)] += forward[t] * p(blank | t) * p(d | t)
            moves = token_probs[:, :, networks.blank, None] * duration_probs
            for offset in range(len(frames)):
                for column, duration in enumerate(networks.durations):
                    forward[:, first + offset + max(duration, 1)] += (
                        forward[:, first + offset] * moves[:, offset, column]
                    )
            for lattice, own_tokens, own_durations in zip(lattices, token_probs, duration_probs, strict=True):
                lattice.blocks.append((first, own_tokens, own_durations))
            first += len(frames)
        return [self._build_prefix(lattice) for lattice in lattices]

    def _build_prefix(self, lattice: _Lattice) -> Prefix:
        next_probs = np.zeros(self._networks.token_count, np.float32)
        for first, token_probs, _ in lattice.blocks:
            next_probs += lattice.forward[first : first + len(token_probs)].astype(np.float32) @ token_probs
        with np.errstate(divide="ignore"):
            end_log_prob = float(np.log(lattice.forward[len(self._frames) :].sum()))
            return Prefix(np.log(next_probs) + lattice.log_scale, end_log_prob + lattice.log_scale, lattice)


def _compute_softmax(logits: np.ndarray) -> np.ndarray:
    # The floor avoids denormal numbers, which are slow to multiply.
    probs = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -50))
    probs /= probs.sum(axis=1, keepdims=True)
    return probs
