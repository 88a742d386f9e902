"""Label, filter, learn, measure, and again."""

import logging
import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from entendre.errors import InputError
from entendre.lm import NgramModel
from entendre.records import Result
from entendre.runtime.progress import working
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions
from entendre.search.tuning import tune
from entendre.training.digests import compute_state_digest
from entendre.training.options import TrainOptions
from entendre.training.self_training.journal import RoundJournal
from entendre.training.self_training.options import SelfTrainingOptions
from entendre.training.self_training.outcome import Outcome, Round
from entendre.training.self_training.pseudo_labels import filter_pseudo_labels, generate_pseudo_labels
from entendre.training.self_training.teacher import teacher_labels
from entendre.training.trainer import AcousticTrainer, Example

_MAX_TUNING_UTTERANCES = 400  # dev clips
_TRANSCRIBED_SHARE = 0.25  # the transcribed clips are repeated until they make about this much of what is learned

_log = logging.getLogger(__name__)


def self_train(
    trainer: AcousticTrainer,
    train: Sequence[Example],
    dev: Sequence[Example],
    raw: Sequence[Example],
    *,
    lm: NgramModel,
    search: SearchOptions | None = None,
    labelling_lm: NgramModel | None = None,
    language: str,
    options: SelfTrainingOptions,
    train_options: TrainOptions | None = None,
    folder: Path,
) -> Outcome:
    """Improve a fitted trainer with `raw`, and leave it in the state that did best on `dev` under `lm`.

    That may be the state it came in. `search` holds weights already tuned for `lm`. `labelling_lm` transcribes the
    raw audio, and defaults to `lm`. `train_options` are the trainer's. A later call with the same inputs, initial
    weights and `folder` resumes where this one stopped.
    """
    if not any(example.words for example in dev):
        raise InputError("self-training needs transcribed dev clips, to tell whether the raw audio helps")
    held_out = {example.span for example in [*train, *dev]}
    raw = [clip for clip in raw if clip.span not in held_out]
    if not raw:
        raise InputError("every raw clip is also a train or dev clip, so there is nothing new to learn from")
    # Every setting, and a fingerprint of every file, that a round's result depends on.
    inputs: list[object] = [train, dev, raw, language, search, options, train_options, compute_state_digest(trainer)]
    inputs += [_fingerprint_lm(model, dev) for model in (lm, labelling_lm) if model]
    inputs += [path.stat().st_mtime_ns for path in dict.fromkeys(clip.audio for clip in raw) if path.exists()]
    journal = RoundJournal(folder, inputs)
    return _SelfTrainingRun(trainer, train, dev, raw, lm, labelling_lm, language, options, journal).finish(search)


def _fingerprint_lm(lm: NgramModel, dev: Sequence[Example]) -> tuple[object, float]:
    return lm.ngram_counts, sum(lm.log_prob(example.tokens) for example in dev)


def _compute_batch_sizes(raw: Sequence[Example], options: SelfTrainingOptions) -> list[int]:
    growth = 2 if options.schedule == "growing" else 1
    return [math.ceil(len(raw) / growth**left) for left in reversed(range(options.rounds))]


@dataclass(frozen=True)
class _SelfTrainingRun:
    trainer: AcousticTrainer
    train: Sequence[Example]
    dev: Sequence[Example]
    raw: Sequence[Example]
    lm: NgramModel
    labelling_lm: NgramModel | None
    language: str
    options: SelfTrainingOptions
    journal: RoundJournal

    def finish(self, search: SearchOptions | None) -> Outcome:
        outcome = self.journal.outcome() or self._evaluate_baseline(search)
        self.journal.restore_best(outcome, self.trainer)
        for size in _compute_batch_sizes(self.raw, self.options)[len(outcome.rounds) - 1 :]:
            last = outcome.rounds[-1]
            stalled = outcome.best < len(outcome.rounds) - 1
            if stalled and last.offered == size and not last.by_teacher:  # the same round would come out the same
                break
            # The teacher's labels are used for as long as they help; after that the student writes its own.
            use_teacher = self.options.teacher is not None and not stalled and (last.by_teacher > 0 or not last.offered)
            outcome.rounds.append(self._run_round(outcome, size, use_teacher))
            self.journal.record(outcome, self.trainer)
            self.journal.restore_best(outcome, self.trainer)
            _log.info("Round %d: %.1f%% character error on dev", len(outcome.rounds) - 1, 100 * outcome.error_rate(-1))
        return outcome

    def _evaluate_baseline(self, search: SearchOptions | None) -> Outcome:
        decoder = self._create_decoder(self.lm, search)
        decoder = decoder if search else self._tune_decoder(decoder)
        lengths = [len("".join(example.words)) for example in self.dev]
        outcome = Outcome(
            lengths=lengths, rounds=[Round(errors=self._count_dev_errors(decoder), search=decoder.options)]
        )
        self.journal.record(outcome, self.trainer)
        _log.info("Without the raw audio: %.1f%% character error on dev", 100 * outcome.error_rate(0))
        return outcome

    def _run_round(self, outcome: Outcome, size: int, use_teacher: bool) -> Round:
        batch = [self.raw[index] for index in sorted(self._shuffle_indices()[:size])]
        labeller = self._create_labeller(outcome.search)
        from_teacher = self._get_teacher_labels(labeller, batch) if use_teacher else {}
        rest = [clip for clip in batch if clip not in from_teacher]
        pseudo_labels = generate_pseudo_labels(labeller, rest, self.trainer.scores(rest), self.options.ray)
        dev_pseudo_labels = generate_pseudo_labels(labeller, self.dev, self.trainer.scores(self.dev))
        labelled = [*from_teacher.values(), *filter_pseudo_labels(pseudo_labels, dev_pseudo_labels, self.options.keep)]
        _log.info("Round %d: learning from %d of %d raw clips", len(outcome.rounds), len(labelled), size)
        search, errors = outcome.search, outcome.rounds[outcome.best].errors
        if labelled:
            repeats = round(len(labelled) / max(len(self.train), 1) * _TRANSCRIBED_SHARE / (1 - _TRANSCRIBED_SHARE))
            self.trainer.fit([*self.train] * max(repeats, 1) + labelled, self.dev, noisy=True)
            decoder = self._tune_decoder(self._create_decoder(self.lm, search))
            search, errors = decoder.options, self._count_dev_errors(decoder)
        return Round(errors=errors, search=search, offered=size, kept=len(labelled), by_teacher=len(from_teacher))

    def _shuffle_indices(self) -> list[int]:
        """Each growing batch holds the one before it, and draws on every recording."""
        return random.Random(0).sample(range(len(self.raw)), len(self.raw))

    def _get_teacher_labels(self, student: Decoder, batch: Sequence[Example]) -> dict[Example, Example]:
        """The clips of the batch that the teacher has labelled, each with its labelled form."""

        def transcribe() -> list[list[str]]:
            assert self.options.teacher is not None
            pseudo_labels = generate_pseudo_labels(student, self.raw, self.trainer.scores(self.raw), self.options.ray)
            return teacher_labels(
                self.options.teacher, self.language, [draft.example for draft in pseudo_labels], self.options.ray
            )

        labels = dict(zip(self.raw, self.journal.teacher_labels(transcribe), strict=True))
        return {clip: replace(clip, tokens=tuple(labels[clip])) for clip in batch if labels[clip]}

    def _create_labeller(self, search: SearchOptions) -> Decoder:
        return (
            self._tune_decoder(self._create_decoder(self.labelling_lm, search))
            if self.labelling_lm
            else self._create_decoder(self.lm, search)
        )

    def _create_decoder(self, lm: NgramModel, search: SearchOptions | None) -> Decoder:
        """Built anew each time, since learning can change an HMM's units."""
        return Decoder(self.trainer.units, self.trainer.frame_s, lm=lm, options=search)

    def _tune_decoder(self, decoder: Decoder) -> Decoder:
        """Spaces count here, or the weights would drift to labels that cut words up, and the student would follow."""
        dev = self.dev[:: math.ceil(len(self.dev) / _MAX_TUNING_UTTERANCES)]
        with working("Tuning the search on dev"):
            search = tune(
                decoder, list(self.trainer.scores(dev)), lambda results: sum(_count_errors(dev, results, " "))
            )
        return decoder.with_options(**search.model_dump())

    def _count_dev_errors(self, decoder: Decoder) -> list[int]:
        return _count_errors(self.dev, map(decoder.decode, self.trainer.scores(self.dev)))


def _count_errors(examples: Sequence[Example], results: Iterable[Result], space: str = "") -> list[int]:
    pairs = zip(examples, results, strict=True)
    return [
        Levenshtein.distance(space.join(reference.words), hypothesis.text.replace(" ", space))
        for reference, hypothesis in pairs
    ]
