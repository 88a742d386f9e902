"""False rejects and false accepts of wake words that are given as text, at several tolerances.

    python benchmarks/wake_word.py MODEL MANIFEST... [--phrase "credit card"]

Each segment of speech is encoded as a stream encodes it. Any detection of a usual wake word is a false accept. The
false rejects are those of each `--phrase` in the rows whose transcript has it, and those of the usual wake words in
synthetic speech.
"""

import argparse
from collections import Counter
from itertools import islice
from pathlib import Path

from common import heading, table_row

import entendre
from entendre.audio import SAMPLE_RATE
from entendre.audio.read import read_audio
from entendre.audio.segment import segment_speech
from entendre.corpus import read_rows
from entendre.model.wake_word import WakeWordSpotter
from entendre.synthesis import synthesise

WAKE_WORDS = ("hey computer", "hey jarvis", "okay robot", "hello kitchen", "alexa", "hey barista")
SENTENCES = ("{}.", "{}, turn on the lights.", "{} set a timer for ten minutes", "Well, {}, what time is it?")
COSTS_PER_LETTER = (1.2, 1.0, 0.8, 0.6, 0.4)  # descending


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("manifests", type=Path, nargs="+")
    parser.add_argument("--phrase", action="append", default=[])
    parser.add_argument("--rows", type=int, help="Of each manifest. Default: all.")
    arguments = parser.parse_args()
    frontend = entendre.load(arguments.model).segment_decoder.frontend
    spotters = {
        phrase: {cost: WakeWordSpotter(phrase, frontend, "en", cost) for cost in COSTS_PER_LETTER}
        for phrase in (*WAKE_WORDS, *arguments.phrase)
    }

    def encode_segments(samples):
        return [frontend.encode(segment) for segment in segment_speech([samples])]

    def list_detecting_costs(phrase, outputs):
        for cost, spotter in spotters[phrase].items():
            if not any(map(spotter.find_spans, outputs)):
                return
            yield cost

    synthetic_hits, real_hits, false_accepts, real_count, seconds = Counter(), Counter(), Counter(), 0, 0.0
    trials = [(phrase, sentence.format(phrase)) for phrase in WAKE_WORDS for sentence in SENTENCES]
    for (phrase, _), samples in zip(trials, synthesise([text for _, text in trials], "en"), strict=True):
        outputs = encode_segments(samples)
        synthetic_hits.update(costs := list(list_detecting_costs(phrase, outputs)))
        if len(costs) < len(COSTS_PER_LETTER):
            print("missed", phrase, "under", costs[-1:], [word.text for own in outputs for word in own.transcript])
    for row in (row for manifest in arguments.manifests for row in islice(read_rows(manifest), arguments.rows)):
        samples = read_audio(row.audio, row.start, row.stop, row.channel)
        outputs, seconds = encode_segments(samples), seconds + len(samples) / SAMPLE_RATE
        for phrase in WAKE_WORDS:
            if costs := list(list_detecting_costs(phrase, outputs)):
                false_accepts.update(costs)
                print("false accept", phrase, "at", costs[-1], row.id, row.text, flush=True)
        for phrase in arguments.phrase:
            if f" {phrase} " in f" {row.text} ":
                real_count += 1
                real_hits.update(list_detecting_costs(phrase, outputs))
    exposure = f"{seconds / 3600:.2f} h x {len(WAKE_WORDS)} wake words"
    heading("Cost", f"Rejects of {len(trials)} synthetic", f"Rejects of {real_count} real", f"Accepts in {exposure}")
    for cost in COSTS_PER_LETTER:
        table_row(cost, len(trials) - synthetic_hits[cost], real_count - real_hits[cost], false_accepts[cost])


if __name__ == "__main__":
    main()
