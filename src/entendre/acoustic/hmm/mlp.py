"""A multi-layer perceptron that scores HMM states from a window of frames (Bourlard and Morgan's hybrid)."""

from dataclasses import dataclass

import numpy as np

CONTEXT = np.array([-12, -8, -5, -2, 0, 2, 5, 8, 12])  # frames around the one to score; derivatives fill the gaps
_BLOCK_FRAMES = 1024


@dataclass(frozen=True)
class Mlp:
    weights: list[np.ndarray]  # (inputs, outputs) for each layer
    biases: list[np.ndarray]
    priors: np.ndarray  # (states,) each state's share of the training frames

    def compute_log_probs(self, features: np.ndarray) -> np.ndarray:
        """log p(frame | state) - log p(frame), shaped (frames, states)."""
        log_probs = np.empty((len(features), len(self.priors)), np.float32)
        is_seen = self.priors > 0
        log_priors = np.log(self.priors, where=is_seen, out=np.zeros_like(self.priors))
        for start in range(0, len(features), _BLOCK_FRAMES):
            frames = np.arange(start, min(start + _BLOCK_FRAMES, len(features)))
            logits = self.activations(windows(features, frames, 0, len(features) - 1))[-1]
            logits -= logits.max(axis=1, keepdims=True)
            log_probs[frames] = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)) - log_priors
        log_probs[:, ~is_seen] = 0  # nothing is known about such a state, so it is as likely as any frame is
        return log_probs

    def activations(self, inputs: np.ndarray) -> list[np.ndarray]:
        """The inputs, each hidden layer after its ReLU, and the logits."""
        layers = [inputs]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            if len(layers) > 1:
                np.maximum(layers[-1], 0, out=layers[-1])
            layers.append(layers[-1] @ weights)
            layers[-1] += biases
        return layers


def windows(features: np.ndarray, frames: np.ndarray, first: np.ndarray | int, last: np.ndarray | int) -> np.ndarray:
    """The network's input for each of `frames`. A window repeats its clip's `first` or `last` frame at an edge."""
    return features[np.clip(frames + CONTEXT[:, None], first, last).T].reshape(len(frames), -1)
