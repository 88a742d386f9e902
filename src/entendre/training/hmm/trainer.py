"""The GMM-HMM behind the `AcousticTrainer` protocol."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from entendre.acoustic.hmm.lexicon import Lexicon, read_lexicon
from entendre.acoustic.hmm.plp import FRAME_S, plp
from entendre.acoustic.hmm.settings import HmmSettings
from entendre.acoustic.hmm.system import HmmSystem
from entendre.acoustic.hmm.units import HmmUnits
from entendre.errors import InputError
from entendre.model.directory import read_settings
from entendre.search.options import SearchOptions
from entendre.text.locale import base_language
from entendre.text.orthography import get_orthography
from entendre.training.hmm.corpus import Corpus
from entendre.training.hmm.hybrid import train_mlp
from entendre.training.hmm.phone_map import PhoneMap, borrowed_states, default_phone_map, read_phone_map
from entendre.training.hmm.screening import report_unheard_phones, usable_utterances
from entendre.training.hmm.stages import ViterbiTraining
from entendre.training.options import TrainOptions
from entendre.training.trainer import Epoch, Example

# Where tuning starts. A state is a far smaller step than a CTC unit, so more hypotheses must stay alive.
HMM_SEARCH = SearchOptions(beam=10, max_active=1000, lm_weight=0.5)
_MLP_SHARE = 0.5  # the MLP and the mixtures make different errors, so together they beat either
_SNAPSHOT_SETTINGS = "hmm.json"


class HmmTrainer:
    frame_s = FRAME_S

    def __init__(self, options: TrainOptions) -> None:
        self._options = options
        self._lexicon = _choose_lexicon(options)
        self._base = _load_base(options.base) if options.base else None
        self._phone_map: PhoneMap = {}
        if options.phone_map:
            if self._base is None:
                raise InputError(f"{options.phone_map}: a phone map needs --base, the HMM model that it maps to")
            self._phone_map = read_phone_map(options.phone_map, self._base)
        self._fitted: HmmSystem | None = None
        self._cached_features: dict[tuple, np.ndarray] = {}

    @property
    def system(self) -> HmmSystem:
        assert self._fitted is not None, "fit or restore comes first"
        return self._fitted

    @property
    def units(self) -> HmmUnits:
        return self.system.units

    def fit(self, examples: Sequence[Example], dev: Sequence[Example], *, noisy: bool = False) -> list[Epoch]:
        """The schedule follows the amount of speech, so `dev` is not read. The MLP always trains under noise."""
        options, start_time, history = self._options, time.monotonic(), []

        def record(loss: float) -> None:
            history.append(Epoch(loss, None, time.monotonic() - start_time))

        corpus = Corpus(usable_utterances(examples, self._lexicon, self._get_features))
        report_unheard_phones(self._lexicon, corpus.phones)
        rng = np.random.default_rng(options.seed)
        stages = ViterbiTraining(corpus, self._compute_initial_alignment(corpus), rng, record)
        if self._fitted is None:
            stages.train_monophones()
        stages.train_triphones()
        stages.train_adaptively()
        system = stages.system(self._lexicon)
        if options.mlp:
            deadline = start_time + 60 * (options.minutes or np.inf)
            mlp = train_mlp(corpus, stages.targets(), options.epochs, deadline, rng, record)
            system = replace(system, mlp=mlp, mlp_share=_MLP_SHARE)
        self._fitted = system
        return history

    def scores(self, examples: Sequence[Example]) -> Iterator[np.ndarray]:
        """Speakers are adapted to as in decoding, though from each frame's best state, since no search is at hand."""
        by_speaker = defaultdict(list)
        for example in examples:
            by_speaker[example.speaker or example.span].append(example)
        transforms = {}
        for example in examples:
            if (speaker := example.speaker or example.span) not in transforms:
                clips = map(self._get_features, by_speaker[speaker])
                transforms[speaker] = self.system.speaker_transform(clips, lambda scores: scores.argmax(axis=1))
            yield self.system.compute_log_probs(self._get_features(example), transforms[speaker])

    def snapshot(self, directory: Path) -> None:
        settings, _ = self.system.save(directory)
        (directory / _SNAPSHOT_SETTINGS).write_text(settings.model_dump_json(), encoding="utf-8")

    def restore(self, directory: Path) -> None:
        self._fitted = HmmSystem.load(
            directory, HmmSettings.model_validate_json((directory / _SNAPSHOT_SETTINGS).read_bytes())
        )

    def export(self, directory: Path) -> tuple[HmmSettings, dict[str, Path]]:
        return self.system.save(directory)

    def _get_features(self, example: Example) -> np.ndarray:
        if example.span not in self._cached_features:
            self._cached_features[example.span] = plp(example.samples())
        return self._cached_features[example.span]

    def _compute_initial_alignment(self, corpus: Corpus) -> np.ndarray:
        """By the last model fitted, else by the base model, else a flat start."""
        seed = self._fitted or self._base
        if seed is None:
            return corpus.even_alignment()
        mapping = (
            {} if self._fitted else {**default_phone_map(self._lexicon.kind, corpus.phones, seed), **self._phone_map}
        )
        tied = borrowed_states(seed, corpus.phones, corpus.triphones, mapping)
        return corpus.align(corpus.features, seed.plain, tied, seed.stay)[0]


def _choose_lexicon(options: TrainOptions) -> Lexicon:
    if options.lexicon and options.units:
        raise InputError(f"--lexicon and --units {options.units} each say what the units are; give one of them")
    if options.lexicon:
        return read_lexicon(options.lexicon, get_orthography(options.language))
    korean = base_language(options.language) == "ko"
    if options.units not in (None, "letters") and not korean:
        raise InputError(f"--units {options.units} follows the Korean rules; for {options.language}, give --lexicon")
    return Lexicon(options.units or ("phones" if korean else "letters"), orthography=get_orthography(options.language))


def _load_base(directory: str) -> HmmSystem:
    settings = read_settings(directory).acoustic
    if not isinstance(settings, HmmSettings):
        raise InputError(f"{directory}: an HMM can only start from another model trained with --acoustic hmm")
    return HmmSystem.load(Path(directory), settings)
