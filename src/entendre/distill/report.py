"""How the student compares with its teacher, on speech that it was not trained on."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from entendre.audio import SAMPLE_RATE
from entendre.model.model import Model
from entendre.records import Result
from entendre.runtime.progress import track
from entendre.text.normalise import normalise_text
from entendre.training.trainer import Example

_CLEARLY_WORSE = 0.9  # of the clips; agreement below this is more than the two models' slips can explain


@dataclass(frozen=True)
class Footprint:
    megabytes: float
    clip_ms: float  # the median, from samples to result


@dataclass(frozen=True)
class Comparison:
    teacher: Footprint
    student: Footprint
    agreed: list[bool]  # for each clip: the same intent and slots, or for a plain transcriber the same words
    synthetic: bool

    @property
    def agreement(self) -> float:
        return float(np.mean(self.agreed))

    @property
    def clearly_worse(self) -> bool:
        return self.agreement < _CLEARLY_WORSE

    def summary(self) -> str:
        low, high = binomtest(sum(self.agreed), len(self.agreed)).proportion_ci()  # a bootstrap has no width at 100%
        clips = "synthetic clips, which are easier than real speech" if self.synthetic else "recordings"
        return (
            f"Size: {self.student.megabytes:.1f} MB (teacher {self.teacher.megabytes:.1f} MB)\n"
            f"Time per clip: {self.student.clip_ms:.0f} ms (teacher {self.teacher.clip_ms:.0f} ms)\n"
            f"Agreement with the teacher: {self.agreement:.1%} (95% interval {low:.1%} to {high:.1%}), "
            f"on {len(self.agreed)} held-out {clips}"
        )


def compare(teacher: Model, student: Model, held_out: Sequence[Example], *, synthetic: bool) -> Comparison:
    clips = [example.samples() for example in held_out]
    (large, expected), (small, found) = _run(teacher, clips), _run(student, clips)
    has_intents = any(result.intent for result in expected)
    language = teacher.settings.language

    def meaning(result: Result) -> object:
        slots = sorted((slot.name, str(slot.value)) for slot in result.slots)
        return (result.intent, slots) if has_intents else normalise_text(result.text, language)

    return Comparison(large, small, [meaning(a) == meaning(b) for a, b in zip(expected, found, strict=True)], synthetic)


def _run(model: Model, clips: Sequence[np.ndarray]) -> tuple[Footprint, list[Result]]:
    results, seconds = [], []
    for clip in track(clips, "Comparing"):
        began = time.perf_counter()
        results.append(model.understand(clip, SAMPLE_RATE))
        seconds.append(time.perf_counter() - began)
    return Footprint(sum(model.settings.files.values()) / 1e6, 1000 * float(np.median(seconds))), results
