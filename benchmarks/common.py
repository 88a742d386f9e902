"""What several benchmarks share: rates with intervals, the cost of a process, and a server to talk to."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import NamedTuple

from entendre.scoring.intervals import wilson

ENTENDRE = [sys.executable, "-m", "entendre"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of resident memory
    printed: str = ""

    def __str__(self):
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


def measure(command, runs=1, stdin=None):
    """The cost of the fastest run of a command, start-up included."""
    costs = []
    for _ in range(runs):
        began = time.perf_counter()
        # GNU time, because a child's own peak starts from that of the process that forked it.
        done = subprocess.run(["time", "-f", "%M", *map(os.fspath, command)], input=stdin, capture_output=True)
        if done.returncode:
            raise SystemExit(f"{command} failed:\n{done.stderr.decode()}")
        kilobytes = int(done.stderr.split()[-1])
        costs.append(Cost(time.perf_counter() - began, kilobytes * 1024 / 1e6, done.stdout.decode()))
    return min(costs)


def timed(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


@contextmanager
def served(model, *options):
    """Start `entendre serve` on loopback, and yield its process and its address."""
    with subprocess.Popen([*ENTENDRE, "serve", model, "--port", "0", *options], stderr=subprocess.PIPE) as server:
        try:
            yield server, server.stderr.readline().decode().split("//")[1].strip()
        finally:
            server.terminate()
            server.communicate()


def rate(label, hits):
    low, high = wilson(sum(hits), len(hits))
    print(f"{label}: {sum(hits)} of {len(hits)}, {sum(hits) / len(hits):.2%} ({low:.1%} to {high:.1%})", flush=True)


def is_right(row, result):
    """Whether a result has a row's intent, and its slots and no others."""
    expected, found = ({(slot.name, slot.value) for slot in side.slots} for side in (row, result))
    return result.intent == row.intent and expected == found


def heading(*names):
    print()
    table_row(*names)
    table_row(*["---"] * len(names))


def table_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
