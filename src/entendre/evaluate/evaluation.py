"""Measuring a model on labelled rows: clean, in noise, and over the thresholds."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from entendre.audio.noise import LADDER_DB
from entendre.audio.read import audio_duration, read_audio
from entendre.batch.jobs import AdditiveNoise, DecodeJob
from entendre.batch.runner import Outcome, run_jobs
from entendre.corpus import Row, read_rows
from entendre.domain.typed_rows import read_typed_rows
from entendre.errors import InputError
from entendre.evaluate.left_out import leave_out_values
from entendre.evaluate.tradeoff import (
    THRESHOLDS,
    OperatingPoint,
    is_in_domain,
    is_out_of_domain,
    measure_operating_point,
    render_tradeoff_svg,
)
from entendre.io.file_kinds import FileKind
from entendre.io.files import PathLike
from entendre.io.outputs import open_output
from entendre.model.model import Model
from entendre.records import Result
from entendre.runtime.progress import track
from entendre.scoring import CONVENTIONS, Conventions, Scores, score
from entendre.text.tags import parse_tagged, words_and_spans


@dataclass(frozen=True)
class Evaluation:
    clean: Scores
    noisy: dict[float, Scores]  # by SNR in dB
    seconds: float  # from file to result, for all the clean clips
    audio_seconds: float
    failures: list[InputError]  # rows that could not be read; each counts as an error
    threshold: float  # at which the scores were measured
    curves: dict[float | None, list[OperatingPoint]]  # by SNR in dB, None for clean; empty unless they were requested

    def noise_means(self) -> dict[str, float]:
        return {
            metric: sum(scores.measures[metric].value for scores in self.noisy.values()) / len(self.noisy)
            for metric in (self.clean.measures if self.noisy else ())
        }

    def list_errors(self) -> list[dict[str, Any]]:
        """The worst clean rows, each with what the recogniser transcribed and the reason for any rejection."""
        return [
            error.to_dict() | {key: getattr(error.hypothesis, key, None) for key in ("asr_text", "rejection_reason")}
            for error in self.clean.worst
        ]

    def get_named_curves(self) -> dict[str, list[OperatingPoint]]:
        return {"clean" if snr_db is None else f"{snr_db:g} dB": points for snr_db, points in self.curves.items()}

    def write_plot(self, path: PathLike) -> None:
        """Write false accepts against false rejects as an SVG image."""
        if not self.curves:
            raise InputError("there is no curve to plot; evaluate with by_threshold=True or leave_out")
        with open_output(path, FileKind.SVG) as file:
            file.write(render_tradeoff_svg(self.get_named_curves(), self.threshold))

    def to_dict(self) -> dict[str, Any]:
        record = self.clean.to_dict() | {
            "seconds_per_clip": self.seconds / self.clean.utterances,
            "real_time_factor": self.seconds / self.audio_seconds if self.audio_seconds else None,
            "errors": self.list_errors(),
        }
        record |= self._describe_curve(None)
        if self.noisy:
            record["noise"] = [
                {"snr_db": snr_db, **scores.to_dict(), **self._describe_curve(snr_db)}
                for snr_db, scores in self.noisy.items()
            ]
            record["noise_mean"] = self.noise_means()
        return record

    def _describe_curve(self, snr_db: float | None) -> dict[str, Any]:
        if not self.curves:
            return {}
        return {"threshold": self.threshold, "thresholds": [point.to_dict() for point in self.curves[snr_db]]}


@dataclass(frozen=True)
class _Pass:
    scores: Scores
    curve: list[OperatingPoint]
    completed_rows: list[Row]
    failures: list[InputError]
    seconds: float


def evaluate(
    model: Model,
    manifest: PathLike,
    noise: PathLike | None = None,
    snr_db: Sequence[float] = (),
    tiers: Sequence[str] = (),
    conventions: Conventions = CONVENTIONS["default"],
    *,
    leave_out: Sequence[str] = (),
    by_threshold: bool = False,
) -> Evaluation:
    """With `noise`, the clips are run again at each SNR (by default 6 to 24 dB), mixed at seeded offsets.

    `leave_out` removes values (VALUE or SLOT=VALUE) from the domain, and the rows that say one then expect no intent.
    It implies `by_threshold`, which counts false accepts and false rejects at each of `THRESHOLDS`.
    """
    if snr_db and noise is None:
        raise InputError("--snr needs --noise, the recording to mix in")
    conventions = replace(conventions, language=model.settings.language)
    typed_rows = read_typed_rows(manifest)
    if typed_rows and noise is not None:
        raise InputError(f"{manifest}: has typed text and no audio, so --noise does not apply")
    rows = typed_rows or read_labelled_rows(manifest, tiers)
    if leave_out:
        model, left_out = leave_out_values(model, [leave_out] if isinstance(leave_out, str) else leave_out, conventions)
        relabelled = [left_out.relabel_row(row) for row in rows]
        if not any(relabelled):
            raise InputError(f"{manifest}: no row has a value of --leave-out in its slots or tags")
        rows = [changed or row for changed, row in zip(relabelled, rows, strict=True)]
    thresholds = []
    if by_threshold or leave_out:
        _check_commands(model, manifest, rows)
        thresholds = sorted({*THRESHOLDS, model.pipeline.threshold})
        model = model.cache_encoder_outputs()
    run_pass = partial(_run_pass, model, rows, thresholds, conventions)
    noise_samples = None if noise is None else read_audio(noise)
    if typed_rows:
        clean, audio_seconds = run_pass(partial(_parse_rows, rows=rows), "Parsing"), 0.0
    else:
        clean = run_pass(partial(run_jobs, jobs=[DecodeJob(row) for row in rows]), "Clean")
        audio_seconds = sum(
            (row.stop or audio_duration(row.audio_path)) - (row.start or 0) for row in clean.completed_rows
        )
    noisy = {}
    curves: dict[float | None, list[OperatingPoint]] = {None: clean.curve}
    if noise_samples is not None:
        for level in snr_db or LADDER_DB:
            jobs = [DecodeJob(row, noise=AdditiveNoise(noise_samples, level, seed)) for seed, row in enumerate(rows)]
            noisy_pass = run_pass(partial(run_jobs, jobs=jobs), f"At {level:g} dB")
            noisy[level], curves[level] = noisy_pass.scores, noisy_pass.curve
    curves = curves if thresholds else {}
    return Evaluation(
        clean.scores, noisy, clean.seconds, audio_seconds, clean.failures, model.pipeline.threshold, curves
    )


def read_labelled_rows(manifest: PathLike, tiers: Sequence[str] = ()) -> list[Row]:
    rows = list(read_rows(manifest, tiers=tiers))
    if not any(row.model_fields_set & {"text", "intent", "slots"} for row in rows):
        raise InputError(f"{manifest}: no row has text, an intent or slots to compare with; `entendre run` needs none")
    return rows


def _check_commands(model: Model, manifest: PathLike, rows: list[Row]) -> None:
    if not model.schema.intents:
        raise InputError(f"{model.directory}: has no intents, so it accepts and rejects no command")
    if not any(is_in_domain(row) or is_out_of_domain(row) for row in rows):
        raise InputError(f'{manifest}: false accepts and false rejects need rows with an "intent", which may be null')


def _parse_rows(model: Model, rows: list[Row]) -> Iterator[Outcome]:
    for row in rows:
        try:
            words, _ = words_and_spans(parse_tagged(row.text or ""))
            yield row, replace(model.parse(" ".join(words)), id=row.id)
        except InputError as error:
            raise type(error)(f"{row.source_location}: {error}") from error


def _run_pass(
    model: Model,
    rows: list[Row],
    thresholds: Sequence[float],
    conventions: Conventions,
    decode_rows: Callable[[Model], Iterator[Outcome]],
    description: str,
) -> _Pass:
    """The rows are decoded at every threshold, since it also governs fallbacks, repairs and the second pass.

    The decoders advance in step, so that they share each row's encoder output. Only the model's own one is timed.
    """
    own_threshold = model.pipeline.threshold
    decoders = {own: decode_rows(model.customised(threshold=own)) for own in thresholds if own != own_threshold}
    results: dict[float, list[tuple[Row, Result]]] = {own: [] for own in (own_threshold, *decoders)}
    failures, seconds, start_time = [], 0.0, time.perf_counter()
    for outcome in track(decode_rows(model), description, len(rows)):
        seconds += time.perf_counter() - start_time
        if isinstance(outcome, InputError):
            failures.append(outcome)
        outcomes = [outcome, *(next(decoder) for decoder in decoders.values())]
        for pairs, own_outcome in zip(results.values(), outcomes, strict=True):
            if not isinstance(own_outcome, InputError):
                pairs.append(own_outcome)
        start_time = time.perf_counter()
    return _Pass(
        score(rows, [result for _, result in results[own_threshold]], conventions),
        [measure_operating_point(own, results[own], conventions) for own in thresholds],
        [row for row, _ in results[own_threshold]],
        failures,
        seconds,
    )
