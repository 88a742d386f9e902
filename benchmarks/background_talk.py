"""Commands in a stream while another person talks without a pause.

    python benchmarks/background_talk.py MODEL COMMANDS TALK [--clips 30] [--snr 10 15]

COMMANDS and TALK are manifests. Each trial is the speech of consecutive TALK rows, with a command mixed in after 4 s
and 5 s more to follow. The ratio is between the loudest frames. Latency is audio time from the last sound.
"""

import argparse
from itertools import islice
from pathlib import Path

import numpy as np
from common import heading, is_right, table_row
from stream import find_last_sound_s, stream_clip

import entendre
from entendre.audio import SAMPLE_RATE
from entendre.audio.noise import add_noise
from entendre.audio.read import read_audio
from entendre.audio.segment import segment_speech, trim_silence
from entendre.corpus import read_rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("commands", type=Path)
    parser.add_argument("talk", type=Path)
    parser.add_argument("--clips", type=int, default=30)
    parser.add_argument("--snr", type=float, nargs="+", default=[10, 15])
    arguments = parser.parse_args()
    model = entendre.load(arguments.model)
    turns = (read_audio(row.audio, row.start, row.stop) for row in islice(read_rows(arguments.talk), 150))
    segments = [segment.samples for turn in turns for segment in segment_speech([turn])]
    talk = np.concatenate([samples / np.abs(samples).max() for samples in segments])
    heading("SNR, dB", "Trials", "Right", "Right within 2 s", "Wrong commands", "Superseded", "Median latency, s")
    for snr_db in arguments.snr:
        latencies_s, wrong_count, superseded_count = [], 0, 0
        rows = list(islice(read_rows(arguments.commands), arguments.clips))
        for seed, row in enumerate(rows):
            clean = np.pad(trim_silence(read_audio(row.audio)).samples, (4 * SAMPLE_RATE, 5 * SAMPLE_RATE))
            samples = add_noise(clean, talk, snr_db, np.random.default_rng(seed))
            timed_results = stream_clip(model.stream(), np.pad(samples, (0, 2 * SAMPLE_RATE)))
            superseded_ids = {result.superseded_result_id for result, _, _ in timed_results}
            for result, arrival_s, _ in timed_results:
                if result.intent and result.id in superseded_ids:
                    superseded_count += 1
                elif result.intent and is_right(row, result):
                    latencies_s.append(arrival_s - find_last_sound_s(clean))
                elif result.intent:
                    wrong_count += 1
                    print(row.id, "wrong:", result.text, "expected:", [slot.value for slot in row.slots])
        prompt_count, median_s = sum(np.less(latencies_s, 2)), f"{np.median(latencies_s or [np.nan]):.2f}"
        table_row(snr_db, len(rows), len(latencies_s), prompt_count, wrong_count, superseded_count, median_s)


if __name__ == "__main__":
    main()
