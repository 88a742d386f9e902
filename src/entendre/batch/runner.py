"""Running a model over jobs, in their order. A bad input costs its own result and no other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from entendre.audio.noise import add_noise
from entendre.batch.jobs import AdditiveNoise, DecodeJob
from entendre.corpus import Row
from entendre.errors import InputError
from entendre.model.audio_input import AudioInput, Blocks
from entendre.model.model import Model
from entendre.records import Result

SPEAKER_WINDOW = 2000  # jobs that are read ahead, to adapt to their speakers
_ADAPTATION_CLIP_COUNT = 60  # for one speaker
_MAX_ADAPTATION_CLIP_S = 40.0

Outcome = tuple[Row, Result] | InputError


def run_jobs(model: Model, jobs: Iterable[DecodeJob | InputError]) -> Iterator[Outcome]:
    """Each job's results, then an error for each damaged span of its audio."""
    jobs = iter(jobs)
    adapts = model.segment_decoder.frontend.adapts_to_speaker
    while window := list(islice(jobs, SPEAKER_WINDOW if adapts else 1)):
        adapted = _adapt_to_speakers(model, [job for job in window if isinstance(job, DecodeJob)]) if adapts else {}
        for job in window:
            yield from [job] if isinstance(job, InputError) else _run_job(adapted.get(job.row.speaker, model), job)


def _run_job(model: Model, job: DecodeJob) -> Iterator[Outcome]:
    row = job.row
    prefix = f"{row.source_location}: " if row.source_location and not job.is_recording else ""
    try:
        audio_input = _open_input(job)
        model = model if row.channel is None else model.customised(channel=row.channel)
        if job.is_recording:
            yield from ((row, result) for result in model.results(audio_input))
        else:
            result = model.understand(audio_input)
            yield row, replace(result, start=(row.start if row.stop else None), end=row.stop, speaker=row.speaker)
        yield from (InputError(f"{prefix}{row.audio}: {damage}") for damage in audio_input.damage)
    except InputError as error:
        yield InputError(f"{prefix}{error}")


def _open_input(job: DecodeJob) -> AudioInput:
    row = job.row
    audio_input = AudioInput(row.audio_path, None, row.id, row.start, row.stop, logs_damage=False)
    return replace(audio_input, transform=partial(_mix_noise, job.noise)) if job.noise else audio_input


def _mix_noise(noise: AdditiveNoise, blocks: Blocks) -> Blocks:
    yield add_noise(np.concatenate(list(blocks)), noise.samples, noise.snr_db, np.random.default_rng(noise.seed))


def _adapt_to_speakers(model: Model, jobs: list[DecodeJob]) -> dict[str | None, Model]:
    jobs_by_speaker = defaultdict(list)
    for job in jobs:
        if job.row.speaker and not job.is_recording:
            jobs_by_speaker[job.row.speaker].append(job)
    return {
        speaker: model.for_speaker(list(_read_clips(own[:_ADAPTATION_CLIP_COUNT], model.pipeline.options.channel)))
        for speaker, own in jobs_by_speaker.items()
    }


def _read_clips(jobs: list[DecodeJob], default_channel: int | None) -> Iterator[np.ndarray]:
    for job in jobs:
        row = job.row
        end = min(row.stop or np.inf, (row.start or 0.0) + _MAX_ADAPTATION_CLIP_S)
        channel = default_channel if row.channel is None else row.channel
        try:
            yield np.concatenate(list(replace(_open_input(job), end=end).read_mono(channel)))
        except InputError:
            continue  # reported when the job runs
