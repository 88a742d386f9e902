"""Running Whisper's decoder over one clip: single steps, hypothesis scoring, and token times."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from onnxruntime import InferenceSession

from entendre.acoustic.sequence import Prefix

Cache = list[np.ndarray]  # each layer's keys, (head_count, head_width, length), then its values, transposed


class DecoderStep(NamedTuple):
    log_probs: np.ndarray  # of the next token: the text tokens, then the end token
    attention: np.ndarray  # (frame_count,)
    cache: Cache


class WhisperDecoder:
    def __init__(
        self,
        network: InferenceSession,
        memory: Mapping[str, np.ndarray],
        end_token: int,
        suppressed_tokens: list[int],
        max_token_count: int,
    ) -> None:
        """`memory` is the encoder's output."""
        self._network, self._memory, self._suppressed_tokens = network, memory, suppressed_tokens
        self.end_token, self.max_token_count = end_token, max_token_count
        inputs = [own for own in network.get_inputs() if ".self_attn." in own.name]
        self._cache_names = [own.name for own in inputs]
        self.empty_cache = [
            np.zeros([size if isinstance(size, int) else 0 for size in own.shape[1:]], np.float32) for own in inputs
        ]

    def run(self, caches: Sequence[Cache], tokens: Sequence[Sequence[int]]) -> list[DecoderStep]:
        """Append a row of `tokens` to each of `caches`, which have the same length."""
        past_count = get_cache_length(caches[0])
        positions = past_count + np.arange(len(tokens[0]))
        inputs = {
            "tokens": np.array(tokens),
            "positions": np.minimum(positions, self.max_token_count - 1),
            "causal_bias": np.where(np.arange(positions[-1] + 1) > positions[:, None], -np.inf, 0).astype(np.float32),
            **dict(zip(self._cache_names, map(np.stack, zip(*caches, strict=True)), strict=True)),
            **self._memory,
        }
        logits, attention, *next_caches = self._network.run(None, inputs)
        logits = logits[:, : self.end_token + 1]
        logits[:, self._suppressed_tokens] = -np.inf
        logits -= logits.max(axis=1, keepdims=True)
        log_probs = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return [
            DecoderStep(log_probs[row], attention[row, -1], [array[row] for array in next_caches])
            for row in range(len(tokens))
        ]


class WhisperScorer:
    def __init__(self, decoder: WhisperDecoder, first_step: DecoderStep, closing_token: int) -> None:
        """A hypothesis continues from `first_step`, and ends where `closing_token` follows."""
        self._decoder, self._first_step, self._closing_token = decoder, first_step, closing_token

    def start(self) -> Prefix:
        return self._build_prefix(self._first_step, 0.0)

    def extend(self, prefixes: Sequence[Prefix], tokens: Sequence[int]) -> list[Prefix]:
        steps = self._decoder.run([prefix.state for prefix in prefixes], [[token] for token in tokens])
        return [
            self._build_prefix(step, float(prefix.next_log_probs[token]))
            for step, prefix, token in zip(steps, prefixes, tokens, strict=True)
        ]

    def _build_prefix(self, step: DecoderStep, log_prob: float) -> Prefix:
        return Prefix(log_prob + step.log_probs, log_prob + float(step.log_probs[self._closing_token]), step.cache)


def get_cache_length(cache: Cache) -> int:
    return cache[0].shape[2]


def truncate_cache(cache: Cache, length: int) -> Cache:
    return [array[:, :length] if index % 2 else array[:, :, :length] for index, array in enumerate(cache)]


def align_tokens(attention: np.ndarray) -> np.ndarray:
    """Each token's first frame, by dynamic time warping over (token_count, frame_count) cross-attention weights."""
    shares = attention / np.maximum(attention.sum(axis=1, keepdims=True), 1e-9)
    totals = np.pad(np.cumsum(shares - shares.mean(axis=0), axis=1), ((0, 0), (1, 0)))
    # best[n, t] = max over s <= t of (best[n - 1, s] + totals[n, t] - totals[n, s]), where token n starts at frame s
    best, entry_scores = totals[0], []
    for row in totals[1:]:
        entry_scores.append(best - row)
        best = np.maximum.accumulate(entry_scores[-1]) + row
    starts = [attention.shape[1]]
    for scores in reversed(entry_scores):
        starts.append(int(scores[: starts[-1] + 1].argmax()))
    return np.array([0, *reversed(starts[1:])])
