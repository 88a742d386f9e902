"""The stages of Viterbi training: monophones, tied triphones, then speaker adaptive training."""

import logging
from collections.abc import Callable

import numpy as np

from entendre.acoustic.hmm.fmllr import Adapter, apply_transform
from entendre.acoustic.hmm.lexicon import Lexicon
from entendre.acoustic.hmm.mixtures import frames_by_state, powers
from entendre.acoustic.hmm.plp import ENERGY
from entendre.acoustic.hmm.system import HmmSystem
from entendre.acoustic.hmm.tree import BREATH, FILLER, PAUSES, SILENCE, STEPS, Tree
from entendre.runtime.progress import track
from entendre.training.hmm.corpus import Corpus
from entendre.training.hmm.em import (
    MAX_COMPONENTS,
    VARIANCE_FLOOR,
    affordable_sizes,
    em_step,
    flat_mixtures,
    split,
    spread,
)
from entendre.training.hmm.hybrid import Targets
from entendre.training.hmm.tying import grow_tree, monophone_tree

_log = logging.getLogger(__name__)

# The most components that a state may have on each pass. Small mixtures come first: they move boundaries further.
_MONOPHONE_PASSES = (1, 1, 1, 1, 2, 2, 4, 4, 8, 8)
_TRIPHONE_PASSES = (2, 4, 8, 16)
_ADAPTIVE_PASSES = (16, 64, MAX_COMPONENTS)
_FRAMES_PER_STATE = 300
_MAX_STATES = 4000
_NOISY_SHARE = 0.1  # of the frames in pauses, the loudest, which seed breath and filler


class ViterbiTraining:
    """Holds the alignment and the model of the moment; each stage improves both. `on_pass` hears each pass's loss."""

    def __init__(
        self, corpus: Corpus, alignment: np.ndarray, rng: np.random.Generator, on_pass: Callable[[float], None]
    ) -> None:
        self._corpus, self._rng, self._on_pass = corpus, rng, on_pass
        self.alignment = alignment
        self.features = corpus.features  # after their speakers' transforms, once there are any
        self.transforms: list[np.ndarray | None] = [None] * len(corpus.speakers)
        self._log_jacobian = 0.0
        self._floor = VARIANCE_FLOOR * spread(corpus.features)

    @property
    def states(self) -> np.ndarray:
        """The tied state of each frame."""
        return self._tied[self.alignment]

    def train_monophones(self) -> None:
        self._initialise_mixtures(monophone_tree(len(self._corpus.phones)))
        for max_components in track(_MONOPHONE_PASSES, "Monophones"):
            self._run_iteration(max_components)

    def train_triphones(self) -> None:
        self._seed_breath_and_filler()
        self._initialise_mixtures(self._grow_tree())
        for max_components in track(_TRIPHONE_PASSES, "Triphones"):
            self._run_iteration(max_components)

    def train_adaptively(self) -> None:
        """Ties the states afresh once the speakers' differences are out of the way."""
        self._adapt()
        self._initialise_mixtures(self._grow_tree())
        for max_components in track(_ADAPTIVE_PASSES, "Speaker adaptive training"):
            self._run_iteration(max_components)
            self._adapt()
        self._estimate(MAX_COMPONENTS)

    def system(self, lexicon: Lexicon) -> HmmSystem:
        plain = self._mixtures
        for _ in range(3):
            plain = em_step(plain, self._corpus.features, self.states, self._floor)
        adapted = sum(transform is not None for transform in self.transforms)
        _log.info(f"{len(plain)} tied states, {len(plain.weights)} Gaussians, {adapted} speaker transforms")
        return HmmSystem(lexicon, self._corpus.phones, self._tree, self._estimate_self_loops(), plain, self._mixtures)

    def targets(self) -> Targets:
        return Targets(self.states, len(self._tree), self.transforms)

    def _initialise_mixtures(self, tree: Tree) -> None:
        self._tree, self._tied = tree, self._corpus.tie(tree)
        self._mixtures = em_step(flat_mixtures(self.features, len(tree)), self.features, self.states, self._floor)

    def _run_iteration(self, max_components: int) -> None:
        self._estimate(max_components)
        self.alignment, likelihood = self._corpus.align(
            self.features, self._mixtures, self._tied, self._estimate_self_loops()
        )
        self._on_pass(-likelihood - self._log_jacobian)

    def _estimate(self, max_components: int) -> None:
        states = self.states
        sizes = np.minimum(affordable_sizes(np.bincount(states, minlength=len(self._tree))), max_components)
        while (sizes > np.diff(self._mixtures.offsets)).any():
            self._mixtures = em_step(split(self._mixtures, sizes, self._rng), self.features, states, self._floor)
        self._mixtures = em_step(self._mixtures, self.features, states, self._floor)

    def _estimate_self_loops(self) -> np.ndarray:
        states, size = self.states, len(self._tree)
        held = np.bincount(states[1:][self.alignment[1:] == self.alignment[:-1]], minlength=size)
        return (held + 1) / (np.bincount(states, minlength=size) + 2)

    def _seed_breath_and_filler(self) -> None:
        """No transcript marks them. They start as the loudest frames of the pauses: the hiss and the hum."""
        frames = np.flatnonzero(self.alignment < STEPS * len(PAUSES))
        self.alignment[frames] = STEPS * SILENCE
        loudest = frames[np.argsort(-self.features[frames, ENERGY])[: int(_NOISY_SHARE * len(frames))]]
        hiss, hum = np.array_split(loudest[np.argsort(self.features[loudest, 0])], 2)  # cepstrum 1 is spectral tilt
        self.alignment[hiss], self.alignment[hum] = STEPS * BREATH, STEPS * FILLER

    def _grow_tree(self) -> Tree:
        corpus = self._corpus
        totals = np.zeros((len(corpus.triphones), STEPS, 1 + 2 * self.features.shape[1]))
        for untied, frames in frames_by_state(self.alignment):
            totals[divmod(untied, STEPS)] += powers(self.features[frames]).sum(axis=0)
        speech_frames = int(np.count_nonzero(self.alignment >= STEPS * len(PAUSES)))
        max_states = min(STEPS * len(corpus.phones) + speech_frames // _FRAMES_PER_STATE, _MAX_STATES)
        return grow_tree(len(corpus.phones), corpus.triphones, totals, self._floor, max_states)

    def _adapt(self) -> None:
        adapter, states, plain = Adapter(self._mixtures), self.states, self._corpus.features
        self.features, self._log_jacobian = plain.copy(), 0.0
        for speaker, frames in enumerate(self._corpus.speakers):
            transform = adapter.estimate(plain[frames], states[frames], self.transforms[speaker])
            self.transforms[speaker] = transform
            if transform is not None:
                self.features[frames] = apply_transform(transform, plain[frames])
                self._log_jacobian += float(np.linalg.slogdet(transform[:, :-1])[1]) * len(frames) / len(plain)
