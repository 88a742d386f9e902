"""A trained HMM system in memory, and its files."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from entendre.acoustic.hmm.fmllr import Adapter, apply_transform
from entendre.acoustic.hmm.lexicon import Lexicon, format_lexicon, read_lexicon
from entendre.acoustic.hmm.mixtures import Mixtures
from entendre.acoustic.hmm.mlp import Mlp
from entendre.acoustic.hmm.settings import HmmSettings
from entendre.acoustic.hmm.tree import Tree
from entendre.acoustic.hmm.units import HmmUnits
from entendre.errors import InputError

_PARAMETERS_FILE, _LEXICON_FILE = "hmm.safetensors", "lexicon.txt"
# Neighbouring frames are far from independent. These scales put their evidence on a par with a language model's.
_MIXTURE_SCALE, _MLP_SCALE, _TRANSITION_SCALE = 0.06, 0.1, 0.1
_MAX_ADAPTATION_FRAMES = 12_000  # a transform gains nothing from a speaker's third minute


@dataclass(frozen=True)
class HmmSystem:
    lexicon: Lexicon
    phones: list[str]
    tree: Tree
    stay: np.ndarray  # (states,) the probability of each state's self-loop
    plain: Mixtures  # for untransformed features
    adaptive: Mixtures  # for features after their speaker's transform
    mlp: Mlp | None = None  # for either kind
    mlp_share: float = 0.0

    @cached_property
    def units(self) -> HmmUnits:
        transition_log_probs = (_TRANSITION_SCALE * np.log(probs) for probs in (self.stay, 1 - self.stay))
        return HmmUnits(self.lexicon, self.phones, self.tree, *transition_log_probs)

    @cached_property
    def adapter(self) -> Adapter:
        return Adapter(self.adaptive)

    def compute_log_probs(self, features: np.ndarray, transform: np.ndarray | None = None) -> np.ndarray:
        """Scaled log likelihoods, (frames, states), relative to the best state of each frame."""
        mixtures = self.plain
        if transform is not None:
            mixtures, features = self.adaptive, apply_transform(transform, features)
        log_probs = np.zeros((len(features), len(self.tree)), np.float32)
        if self.mlp_share < 1:
            log_probs += (1 - self.mlp_share) * _MIXTURE_SCALE * mixtures.compute_log_probs(features)
        if self.mlp and self.mlp_share:
            log_probs += self.mlp_share * _MLP_SCALE * self.mlp.compute_log_probs(features)
        log_probs -= log_probs.max(axis=1, keepdims=True)
        return log_probs

    def speaker_transform(
        self, clips: Iterable[np.ndarray], best_units: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray | None:
        """The first pass: decode the features of a speaker's clips, and fit a transform to the states found."""
        features, states = [], []
        for clip in clips:
            if len(path := best_units(self.compute_log_probs(clip))):
                features.append(clip)
                states.append(np.asarray(path))
            if sum(map(len, states)) >= _MAX_ADAPTATION_FRAMES:
                break
        return self.adapter.estimate(np.concatenate(features), np.concatenate(states)) if states else None

    def save(self, directory: Path) -> tuple[HmmSettings, dict[str, Path]]:
        """Write into an existing directory. Returns the entry for model.json and the files by name."""
        arrays = {"stay": self.stay}
        for part in ("tree", "plain", "adaptive"):
            record = getattr(self, part)
            arrays |= {f"{part}.{field.name}": getattr(record, field.name) for field in fields(record)}
        if self.mlp:
            arrays["mlp.priors"] = self.mlp.priors
            for layer, (weights, biases) in enumerate(zip(self.mlp.weights, self.mlp.biases, strict=True)):
                arrays |= {f"mlp.weights.{layer}": weights.astype(np.float16), f"mlp.biases.{layer}": biases}
        contents = {_PARAMETERS_FILE: save({name: np.ascontiguousarray(array) for name, array in arrays.items()})}
        if self.lexicon.entries:
            contents[_LEXICON_FILE] = format_lexicon(self.lexicon).encode()
        for name, content in contents.items():
            (directory / name).write_bytes(content)
        settings = HmmSettings(
            units=self.lexicon.kind, phones=self.phones, orthography=self.lexicon.orthography, mlp_share=self.mlp_share
        )
        return settings, {name: directory / name for name in contents}

    @classmethod
    def load(cls, directory: Path, settings: HmmSettings) -> HmmSystem:
        lexicon = Lexicon(settings.units, orthography=settings.orthography)
        if settings.units == "lexicon":
            lexicon = read_lexicon(directory / _LEXICON_FILE, settings.orthography)
        try:
            arrays = load_file(directory / _PARAMETERS_FILE)
            tree = _load_record(Tree, "tree", arrays)
            plain, adaptive = _load_record(Mixtures, "plain", arrays), _load_record(Mixtures, "adaptive", arrays)
            stay, mlp = arrays["stay"], _load_mlp(arrays) if settings.mlp_share else None
            # An interrupted copy can have its full size and end in zeros, which these arrays never do.
            tails = [plain.weights[-1:], *tree.members[-1:], *(weights[-1] for weights in (mlp.weights if mlp else ()))]
            if not all(tail.any() for tail in tails):
                raise ValueError("the parameters end in zeros")
        except (OSError, KeyError, ValueError, SafetensorError) as error:
            raise InputError(
                f"{directory / _PARAMETERS_FILE}: missing, half-written or damaged; copy or train the model again"
            ) from error
        if len(tree.roots) != len(settings.phones):
            raise InputError(
                f"{directory / _PARAMETERS_FILE}: does not belong with this model.json, whose phones differ"
            )
        return cls(lexicon, settings.phones, tree, stay, plain, adaptive, mlp, settings.mlp_share)


def _load_record(kind: type, part: str, arrays: dict[str, np.ndarray]) -> Any:
    return kind(*(arrays[f"{part}.{field.name}"] for field in fields(kind)))


def _load_mlp(arrays: dict[str, np.ndarray]) -> Mlp:
    layers = range(sum(name.startswith("mlp.weights.") for name in arrays))
    weights = [arrays[f"mlp.weights.{layer}"].astype(np.float32) for layer in layers]
    return Mlp(weights, [arrays[f"mlp.biases.{layer}"] for layer in layers], arrays["mlp.priors"])
