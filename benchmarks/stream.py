"""The latency of a stream, its early answers, and its CPU use in silence.

    python benchmarks/stream.py MODEL MANIFEST [--clips 150] [--threads 1] [--endpoint-timeout-s 0.8]

Each clip is fed in 32 ms chunks on a simulated clock: a chunk arrives at its audio time, and processing it takes the
CPU time that it used. Latency runs from the clip's last sound (the last frame within 35 dB of its loudest, near the
end of its speech) to the last result. An answer is early if it is superseded.
"""

import argparse
import time
from itertools import islice
from pathlib import Path

import numpy as np
from common import is_right, rate

import entendre
from entendre.audio import SAMPLE_RATE
from entendre.audio.read import read_audio
from entendre.audio.segment import FRAME_S, FRAME_SIZE, trim_silence
from entendre.corpus import read_rows


def stream_clip(stream, samples, clock=time.process_time):
    """Each result, with the audio time of its chunk and the time at which it is ready."""
    ready_s, timed_results = 0.0, []
    for first in range(0, len(samples), FRAME_SIZE):
        arrival_s, started = (first + FRAME_SIZE) / SAMPLE_RATE, clock()
        events = stream.feed(samples[first : first + FRAME_SIZE])
        ready_s = max(ready_s, arrival_s) + clock() - started
        timed_results += [(event, arrival_s, ready_s) for event in events if isinstance(event, entendre.Result)]
    return timed_results


def find_last_sound_s(samples):
    frames = samples[: round(trim_silence(samples).end * SAMPLE_RATE) // FRAME_SIZE * FRAME_SIZE].reshape(
        -1, FRAME_SIZE
    )
    energies = np.square(frames).mean(axis=1)
    return (np.flatnonzero(energies > energies.max() * 10**-3.5)[-1] + 1) * FRAME_S


def measure_idle_load(model, options):
    noise = np.random.default_rng(0).normal(0, 0.003, 60 * SAMPLE_RATE).astype(np.float32)
    started = time.process_time()
    stream_clip(model.stream(**options), noise)
    return (time.process_time() - started) / 60


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--clips", type=int, default=150)
    parser.add_argument("--threads", type=int, default=1, help="With more than 1, wall-clock time replaces CPU time.")
    parser.add_argument("--endpoint-timeout-s", type=float)
    arguments = parser.parse_args()
    model = entendre.load(arguments.model, threads=arguments.threads)
    model.warm_up()
    options = {"endpoint_timeout_s": arguments.endpoint_timeout_s}
    clock = time.process_time if arguments.threads == 1 else time.perf_counter
    latencies_s, early, correct = [], [], []
    for row in islice(read_rows(arguments.manifest), arguments.clips):
        samples = np.pad(read_audio(row.audio), (0, 2 * SAMPLE_RATE))
        timed_results = stream_clip(model.stream(**options), samples, clock)
        superseded_ids = {result.superseded_result_id for result, _, _ in timed_results} - {None}
        commands = [timed for timed in timed_results if timed[0].intent and timed[0].id not in superseded_ids]
        early.append(bool(superseded_ids))
        correct.append(len(commands) == 1 and is_right(row, commands[0][0]))
        if early[-1] or not correct[-1]:
            print(row.id, [(result.text, result.intent) for result, _, _ in timed_results])
        if commands:
            latencies_s.append(np.array(commands[-1][1:]) - find_last_sound_s(samples))
    rate("Right", correct)
    rate("Early answers", early)
    audio_ms, total_ms = 1000 * np.array(latencies_s).T
    is_final = audio_ms < 320  # the extensible timeout alone is longer
    for label, selected in (("All", slice(None)), ("Nothing can follow", is_final)):
        if len(total_ms[selected]):
            print(
                f"{label}, {len(total_ms[selected])} commands: median {np.median(total_ms[selected]):.0f} ms "
                f"({np.median(audio_ms[selected]):.0f} ms of audio), 95% {np.percentile(total_ms[selected], 95):.0f} ms"
            )
    print(f"CPU while nobody speaks: {measure_idle_load(model, options):.1%} of a core")


if __name__ == "__main__":
    main()
