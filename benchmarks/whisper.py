"""Trained models beside Whisper itself: character error, and time from file to text.

python benchmarks/whisper.py DATA/ko-talks/dev.jsonl ko MODEL...
"""

import argparse
import time
from pathlib import Path

from common import heading, table_row
from peers import faster_whisper

import entendre
from entendre.corpus import read_rows
from entendre.scoring import Conventions, score


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("language")
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--sizes", nargs="*", default=["base", "small"])
    parser.add_argument("--step", type=int, default=1, help="take every so many rows")
    arguments = parser.parse_args()
    rows = list(read_rows(arguments.manifest))[:: arguments.step]
    models = {folder.name: entendre.load(folder) for folder in arguments.models}
    systems = {name: lambda path, model=model: model.understand(path).text for name, model in models.items()}
    systems |= {f"faster-whisper {size}": faster_whisper(size, arguments.language) for size in arguments.sizes}
    heading(f"On {len(rows)} clips", "Character error (%)", "Word error (%)", "ms a clip")
    for name, transcribe in systems.items():
        transcribe(rows[0].audio)
        began = time.perf_counter()
        results = [entendre.Result(row.id, transcribe(row.audio)) for row in rows]
        seconds = time.perf_counter() - began
        scores = score(rows, results, Conventions(language=arguments.language)).measures
        errors = [scores[f"{unit}_error_rate"] for unit in ("character", "word")]
        cells = ("{:.1f} ({:.1f} to {:.1f})".format(*(100 * x for x in (e.value, *e.interval))) for e in errors)
        table_row(name, *cells, f"{1000 * seconds / len(rows):.0f}")


if __name__ == "__main__":
    main()
