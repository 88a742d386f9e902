"""A saved HMM behind the acoustic interface."""

from collections.abc import Callable, Sequence
from copy import copy
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from entendre.acoustic.base import AcousticModel
from entendre.acoustic.hmm.fmllr import MIN_SPEECH_FRAMES
from entendre.acoustic.hmm.plp import FRAME_S, HOP, plp
from entendre.acoustic.hmm.settings import HmmSettings
from entendre.acoustic.hmm.system import HmmSystem


class HmmModel:
    frame_s = FRAME_S

    def __init__(self, directory: Path, settings: HmmSettings, threads: int | None = None) -> None:
        self._system = HmmSystem.load(directory, settings)
        self.units = self._system.units
        self._transform: np.ndarray | None = None
        self._blas, self._threads = ThreadpoolController().select(user_api="blas"), threads

    def compute_log_probs(self, samples: np.ndarray) -> np.ndarray:
        with self._blas.limit(limits=self._threads):
            return self._system.compute_log_probs(plp(samples), self._transform)

    def adapted(self, clips: Sequence[np.ndarray], best_units: Callable[[np.ndarray], np.ndarray]) -> AcousticModel:
        """The model under the speaker's fMLLR transform, or unchanged if the speaker has said too little."""
        if sum(map(len, clips)) < MIN_SPEECH_FRAMES * HOP:
            return self
        with self._blas.limit(limits=self._threads):
            transform = self._system.speaker_transform(map(plp, clips), best_units)
        if transform is None:
            return self
        model = copy(self)
        model._transform = transform
        return model
