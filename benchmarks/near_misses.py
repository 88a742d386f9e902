"""Real near misses: AN4's other utterances against a domain of its dates, numbers and one-word commands.

    python benchmarks/near_misses.py DATA WORK [--hours 5]

A student is distilled with a third of the training speakers, unlabelled. Both models are measured on all the others.
"""

import argparse
from pathlib import Path

from common import heading, table_row
from noise import DATES_AND_NUMBERS, understood

import entendre
from entendre.build import build
from entendre.corpus import Row, read_rows, write_manifest
from entendre.distill.job import distill

WORDS = """\
    word: ["$word:word"]
  slots:
    word: [yes, no, go, stop, start, help, erase, repeat]
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--hours", type=float, default=5)
    arguments = parser.parse_args()
    work = arguments.work
    train, test = (list(read_rows(arguments.data / f"en-an4/{split}.jsonl")) for split in ("train", "test"))
    known = sorted({row.speaker for row in train})[::3]
    write_manifest((Row(audio=row.audio) for row in train if row.speaker in known), work / "raw.jsonl")
    (work / "domain.yaml").write_text(DATES_AND_NUMBERS.replace("  slots:\n", WORDS))
    build(work / "domain.yaml", work / "large")
    distill(work / "large", work / "small", [work / "raw.jsonl"], hours=arguments.hours)

    heading("Model", "Commands understood", "Other utterances accepted")
    for name in ("large", "small"):
        model, right, accepted = entendre.load(work / name), [], []
        for row in (row for row in train + test if row.speaker not in known):
            result = model.understand(row.audio)
            if model.parse(row.text).intent:
                right.append(understood(row, result))
            else:
                accepted.append(result.intent is not None)
        table_row(name, f"{sum(right)} of {len(right)}", f"{sum(accepted)} of {len(accepted)}")


if __name__ == "__main__":
    main()
