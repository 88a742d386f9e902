"""Dialogue state on the bank calls, beside faster-whisper in front of the same text understanding.

python benchmarks/calls.py DATA [--split dev] [--every 1] [--peer base --peer small]
"""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

from common import heading, is_right, table_row

import entendre
from entendre.audio.read import read_audio
from entendre.build import build
from entendre.corpus import read_rows


def understand_transcript(whisper, model, audio):
    segments, _ = whisper.transcribe(read_audio(audio), language="en", beam_size=1, vad_filter=True)
    result = entendre.Result()
    for segment in segments:
        result = model.parse(segment.text, conversation=True, dialogue_state=result.dialogue_state)
    return result


def measure_system(name, understand, rows):
    began = time.perf_counter()
    results = [understand(row.audio) for row in rows]
    seconds = time.perf_counter() - began
    expected, found = (
        {(index, slot.name, slot.value) for index, own in enumerate(side) for slot in own.slots}
        for side in (rows, results)
    )
    pairs = list(zip(rows, results, strict=True))
    rates = (
        sum(row.intent == result.intent for row, result in pairs) / len(rows),
        2 * len(expected & found) / (len(expected) + len(found)),
        sum(is_right(row, result) for row, result in pairs) / len(rows),
    )
    table_row(name, len(rows), *(f"{100 * value:.1f}" for value in rates), f"{seconds / len(rows):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--every", type=int, default=1, help="take every nth call")
    parser.add_argument("--peer", action="append", default=[], help="a size of faster-whisper")
    arguments = parser.parse_args()
    rows = list(read_rows(arguments.data / f"en-bank/{arguments.split}-calls.jsonl"))[:: arguments.every]
    with tempfile.TemporaryDirectory() as directory:
        build(arguments.data / "en-bank/domain", Path(directory, "model"))
        model = entendre.load(Path(directory, "model"))
        model.warm_up()
        heading("System", "Calls", "Task", "Slot F1", "Joint goal accuracy", "Seconds a call")
        measure_system("Entendre", partial(model.understand, conversation=True), rows)
        for size in arguments.peer:
            from peers import load_whisper

            measure_system(f"faster-whisper {size}", partial(understand_transcript, load_whisper(size), model), rows)


if __name__ == "__main__":
    main()
