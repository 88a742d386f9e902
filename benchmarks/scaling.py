"""`entendre run` on one core, on every core, and over a local Ray cluster; and how fast Ray can be fed.

python benchmarks/scaling.py MODEL MANIFEST [--clips 100]
"""

import argparse
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

from entendre.audio.read import audio_duration
from entendre.cluster import LOCAL, ordered_map
from entendre.corpus import read_rows

EMPTY_ITEMS = 3000


def timed_run(arguments: list, environment: dict[str, str]) -> tuple[list[bytes], float, float]:
    """The lines printed, the seconds to the first, and the seconds from the first to the last."""
    command, began = [sys.executable, "-m", "entendre", "run", *arguments], time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as process:
        lines, times = zip(*((line, time.monotonic()) for line in process.stdout), strict=True)
    return list(lines), times[0] - began, times[-1] - times[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--clips", type=int, default=100)
    arguments = parser.parse_args()
    clips = [row.audio for row in islice(read_rows(arguments.manifest), arguments.clips)]
    audio_s = sum(map(audio_duration, clips[1:]))
    print(f"Clips of {audio_s / (len(clips) - 1):.1f} s on average")
    ways = {"one core": ([], {"OMP_NUM_THREADS": "1"}), "every core": ([], {}), "Ray": (["--ray"], {})}
    outputs = []
    for name, (flags, environment) in ways.items():
        lines, start_s, work_s = timed_run([arguments.model, *clips, *flags], environment)
        outputs.append(lines)
        same = "the same" if lines == outputs[0] else "DIFFERENT"
        print(f"{name}: first result in {start_s:.1f} s, then {audio_s / work_s:.0f} times real time; {same} output")
    times = [time.monotonic() for _ in ordered_map(int, max, range(EMPTY_ITEMS), LOCAL)]
    print(f"Empty items through Ray: {EMPTY_ITEMS / (times[-1] - times[0]):.0f} a second")


if __name__ == "__main__":
    main()
