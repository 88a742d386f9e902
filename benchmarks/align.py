"""Loose alignment on a recording assembled from dev clips, with sentences taken out of the text and others put in.

Usage: python benchmarks/align.py MODEL DATA/ko-talks [--seed N] [--minutes 60]
"""

import argparse
import random
import resource
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile

from entendre.align import Alignment, align_scores, read_script
from entendre.align.alignment import scored_bursts
from entendre.align.stretches import AlignedSegment
from entendre.audio import SAMPLE_RATE
from entendre.audio.read import read_audio
from entendre.corpus import read_rows
from entendre.model.model import Model

CHANGED = 0.2  # the share of the sentences that is removed from the text, and that is added to it
TOLERANCE_S = 0.25


@dataclass(frozen=True)
class Sentence:
    text: str
    start: float | None = None  # None if it is never said
    end: float | None = None


def assemble(data: Path, recording: Path, minutes: float | None = None) -> list[Sentence]:
    """Join the dev clips with pauses of 0.1 to 1.2 s; to fill `minutes`, they come round again."""
    rng, rows, said = random.Random(0), list(read_rows(data / "dev.jsonl")), []
    with soundfile.SoundFile(recording, "w", SAMPLE_RATE, 1) as file:
        for row in cycle(rows) if minutes else rows:
            start = file.frames / SAMPLE_RATE
            if minutes and start > 60 * minutes:
                break
            file.write(read_audio(row.audio))
            said.append(Sentence(" ".join(row.text.split()), start, file.frames / SAMPLE_RATE))
            file.write(np.zeros(int(rng.uniform(0.1, 1.2) * SAMPLE_RATE)))
    return said


def loosen(said: list[Sentence], data: Path, seed: int) -> list[Sentence]:
    """The sentences put in are from other talks."""
    rng, changed = random.Random(seed), round(CHANGED * len(said))
    written = [said[index] for index in sorted(rng.sample(range(len(said)), len(said) - changed))]
    for row in rng.sample(list(read_rows(data / "train.jsonl")), changed):
        written.insert(rng.randrange(len(written) + 1), Sentence(" ".join(row.text.split())))
    return written


def is_right(stretch: AlignedSegment, sentence_of: list[Sentence], said: list[Sentence]) -> bool:
    """Every word lies in its own sentence's clip, and the stretch takes in no other clip."""
    own = [sentence_of[index] for index in stretch.indices]
    placed = (
        sentence.start is not None and sentence.start - TOLERANCE_S < sound.start < sentence.end
        for sound, sentence in zip(stretch.sounds, own, strict=True)
    )
    overlaps = (min(other.end, stretch.end) - max(other.start, stretch.start) for other in said if other not in own)
    return all(placed) and max(overlaps) < TOLERANCE_S


def judge(alignment: Alignment, written: list[Sentence], said: list[Sentence]) -> str:
    """A sentence is found when every one of its words is in a right stretch."""
    sentence_of = [sentence for sentence in written for _ in sentence.text.split()]
    assert len(sentence_of) == len(alignment.script)
    right = [stretch for stretch in alignment.stretches if is_right(stretch, sentence_of, said)]
    words = Counter(sentence_of[index] for stretch in right for index in stretch.indices)
    matching = [sentence for sentence in written if sentence.start is not None]
    found = sum(words[sentence] == len(sentence.text.split()) for sentence in matching)
    wrong, total = len(alignment.stretches) - len(right), len(alignment.stretches)
    return f"{found} of {len(matching)} ({found / len(matching):.1%}) | {wrong} of {total} ({wrong / total:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float)
    arguments = parser.parse_args()
    model = Model(arguments.model)
    acoustic = model.acoustic
    with tempfile.TemporaryDirectory() as scratch:
        recording, text = Path(scratch, "recording.wav"), Path(scratch, "text.txt")
        said = assemble(arguments.data, recording, arguments.minutes)
        loose = loosen(said, arguments.data, arguments.seed)
        began = time.process_time()
        bursts = list(scored_bursts(acoustic, recording))
        print(
            f"{said[-1].end / 60:.0f} minutes; reading and the encoder took {time.process_time() - began:.0f} CPU s\n"
        )
        print("| Text | Sentences found | Stretches wrong | CPU s after the encoder |\n|---|---|---|---|")
        cases = ("A sentence a line", loose, "\n"), ("All on one line", loose, " "), ("Exact", said, "\n")
        for name, written, separator in cases:
            text.write_text(separator.join(sentence.text for sentence in written), encoding="utf-8")
            began = time.process_time()
            found = align_scores(bursts, acoustic.units, acoustic.frame_s, read_script(text), model.settings.language)
            seconds = time.process_time() - began
            print(f"| {name} | {judge(found, written, said)} | {seconds:.1f} |")
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
