"""Word boundaries of forced alignment against those of PocketSphinx's English HMM, on real English speech.

The reference is a model's, not a person's. Coffee orders have no transcripts, so the first MODEL writes them.

Usage: python benchmarks/forced_alignment.py DATA MODEL... [--fit]
`--fit` searches `BoundaryConfig` on the training splits. Without it, the held-out splits are measured.
"""

import argparse
import random
import re
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pocketsphinx import Decoder

from entendre.align.boundaries import BoundaryConfig
from entendre.align.forced import align_samples
from entendre.audio import SAMPLE_RATE
from entendre.audio.read import read_audio
from entendre.corpus import read_rows
from entendre.model.model import Model

TOLERANCE_S = 0.0501
# Each corpus's training split and held-out split.
CORPORA = {
    "en-coffee": ("train", "dev"),
    "en-bank": ("train-turns", "dev-turns"),
    "en-an4": ("train", "test"),
}


class Clip(NamedTuple):
    samples: np.ndarray
    words: list[str]
    reference: np.ndarray  # (word_count, 2) seconds


class CachedAcousticModel:
    def __init__(self, acoustic):
        self.units, self.frame_s, self._acoustic, self._log_probs = acoustic.units, acoustic.frame_s, acoustic, {}

    def compute_log_probs(self, samples):
        if (key := hash(samples.tobytes())) not in self._log_probs:
            self._log_probs[key] = self._acoustic.compute_log_probs(samples)
        return self._log_probs[key]


def read_clips(manifest: Path, count: int, model: Model, acoustic: CachedAcousticModel) -> list[Clip]:
    aligner = Decoder(samprate=SAMPLE_RATE, bestpath=False, loglevel="FATAL", lm=None)
    rows = [row for row in read_rows(manifest) if row.text is None or re.fullmatch(r"([a-z']+ ){4,}[a-z']+", row.text)]
    clips = []
    for row in random.Random(0).sample(rows, count):
        samples = read_audio(row.audio, row.start, row.stop)
        words = (row.text or model.greedy().decoder.decode(acoustic.compute_log_probs(samples)).text).split()
        if not all(map(aligner.lookup_word, words)):
            continue
        aligner.set_align_text(" ".join(words))
        aligner.start_utt()
        aligner.process_raw((samples.clip(-1, 1) * 32767).astype("<i2").tobytes(), full_utt=True)
        aligner.end_utt()
        frames = [(word.start_frame, word.end_frame + 1) for word in aligner.seg() or () if word.word[0] not in "<["]
        if len(frames) == len(words):
            clips.append(Clip(samples, words, np.array(frames) / 100))
    return clips


def measure_accuracy(acoustic: CachedAcousticModel, clips: list[Clip], config: BoundaryConfig) -> float:
    """The share of word starts and ends within the tolerance."""
    errors = [
        np.array(
            [(word.start, word.end) for word in align_samples(acoustic, clip.samples, clip.words, "en", 0, config)]
        )
        - clip.reference
        for clip in clips
    ]
    return float(np.mean(np.abs(np.concatenate(errors)) <= TOLERANCE_S))


def fit_config(models: list[CachedAcousticModel], clips: list[Clip]) -> BoundaryConfig:
    """Two rounds of coordinate search, in steps large enough not to fit noise."""

    def score(config: BoundaryConfig) -> float:
        return float(np.mean([measure_accuracy(acoustic, clips, config) for acoustic in models]))

    best_score = score(best := BoundaryConfig())
    for field in 2 * fields(BoundaryConfig):
        for factor in (1.5, 1 / 1.5):
            candidate = replace(best, **{field.name: float(f"{getattr(best, field.name) * factor:.2g}")})
            if (candidate_score := score(candidate)) > best_score + 0.002:
                best, best_score = candidate, candidate_score
                print(f"{best_score:.3f} {best}", flush=True)
                break
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--clips", type=int, default=15, help="from each corpus")
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    models = [Model(path) for path in arguments.models]
    cached = [CachedAcousticModel(model.acoustic) for model in models]
    corpora = {
        name: read_clips(
            arguments.data / name / f"{train if arguments.fit else test}.jsonl", arguments.clips, models[0], cached[0]
        )
        for name, (train, test) in CORPORA.items()
    }
    if arguments.fit:
        print(fit_config(cached, [clip for clips in corpora.values() for clip in clips]))
        return
    for path, acoustic in zip(arguments.models, cached, strict=True):
        for name, clips in corpora.items():
            accuracy = measure_accuracy(acoustic, clips, BoundaryConfig())
            print(f"{path.name} {name}: {accuracy:.1%} of {2 * sum(len(clip.words) for clip in clips)} boundaries")


if __name__ == "__main__":
    main()
