"""The server under load, on loopback, against `entendre run` on the same clips.

    python benchmarks/load.py MODEL MANIFEST [--clients 32] [--seconds 300] [--clips 150]

One request in ten is corrupt, and one in ten drops its connection. SIGTERM comes while the clients are still sending.
"""

import argparse
import json
import random
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from itertools import islice
from pathlib import Path

import numpy as np
import psutil
from common import ENTENDRE

from entendre.audio.read import audio_duration
from entendre.corpus import read_rows


def run_alone(model: Path, clips: list[Path]) -> tuple[list[dict], float]:
    """`run`'s records, and its seconds of audio per second after the first record, so that start-up is left out."""
    with subprocess.Popen([*ENTENDRE, "run", model, *clips], stdout=subprocess.PIPE) as process:
        timed = [(json.loads(line), time.monotonic()) for line in process.stdout]
    if len(timed) != len(clips):
        sys.exit("each clip must give one result; use readable clips of 20 s at most")
    speed = sum(map(audio_duration, clips[1:])) / (timed[-1][1] - timed[0][1])
    return [record | {"id": "audio"} for record, _ in timed], speed


class Load:
    def __init__(self, server: subprocess.Popen, port: int, clips: list[Path], expected: list[dict]) -> None:
        self.server, self.port = server, port
        self.cases = [
            (clip.read_bytes(), audio_duration(clip), record) for clip, record in zip(clips, expected, strict=True)
        ]
        self.outcomes: list[tuple[str, float, float]] = []  # what happened, when, and the seconds of audio answered
        self.health_ms: list[float] = []
        self.memory_mb: list[float] = []
        self.stopping = threading.Event()

    def client(self, seed: int) -> None:
        rng = random.Random(seed)
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            while not self.stopping.is_set():
                (body, seconds, expected), draw = rng.choice(self.cases), rng.random()
                if draw < 0.1:
                    outcome = self.drop(body, rng)
                elif draw < 0.2:
                    outcome = self.ask(connection, body[:20] + rng.randbytes(len(body)), None)
                else:
                    outcome = self.ask(connection, body, expected)
                self.outcomes.append((outcome, time.monotonic(), seconds * (outcome == "right")))

    def ask(self, connection: HTTPConnection, body: bytes, expected: dict | None) -> str:
        try:
            connection.request("POST", "/v1/understand", body)
            response = connection.getresponse()
            answer = json.loads(response.read())
        except (OSError, HTTPException, ValueError):
            connection.close()
            return "FAILED"
        if response.status == 503 and response.getheader("Retry-After"):
            time.sleep(int(response.headers["Retry-After"]))
            return "refused as busy"
        if expected is None:
            return "corrupt, refused" if response.status == 400 else "FAILED"
        return "right" if answer == expected else "WRONG"

    def drop(self, body: bytes, rng: random.Random) -> str:
        """Leave in the middle of the upload, or without waiting for the answer."""
        head = f"POST /v1/understand HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode()
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(head + rng.choice([body, body[: len(body) // 2]]))
        return "dropped by the client"

    def watch(self, seconds: float) -> None:
        process, deadline = psutil.Process(self.server.pid), time.monotonic() + seconds
        while (asked := time.monotonic()) < deadline:
            with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
                connection.request("GET", "/health")
                if connection.getresponse().status != 200:
                    sys.exit("the server said that it is not healthy")
            self.health_ms.append(1000 * (time.monotonic() - asked))
            self.memory_mb.append(process.memory_info().rss / 2**20)
            time.sleep(0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--clips", type=int, default=150)
    arguments = parser.parse_args()
    clips = [row.audio for row in islice(read_rows(arguments.manifest), arguments.clips)]
    expected, run_speed = run_alone(arguments.model, clips)

    server = subprocess.Popen([*ENTENDRE, "serve", arguments.model, "--port", "0"], stderr=subprocess.PIPE, text=True)
    load = Load(server, int(server.stderr.readline().rpartition(":")[2]), clips, expected)
    clients = [threading.Thread(target=load.client, args=(seed,)) for seed in range(arguments.clients)]
    began = time.monotonic()
    try:
        for client in clients:
            client.start()
        load.watch(arguments.seconds)
    finally:
        load.stopping.set()
        server.terminate()
    ended = time.monotonic()
    log = server.communicate()[1]
    for client in clients:
        client.join()

    speed = sum(seconds for _, when, seconds in load.outcomes if when < ended) / (ended - began)
    print("Before SIGTERM:", dict(Counter(outcome for outcome, when, _ in load.outcomes if when < ended)))
    print("In flight at SIGTERM:", dict(Counter(outcome for outcome, when, _ in load.outcomes if when >= ended)))
    print(f"Exit status {server.returncode}; log: {log!r}")
    print(f"Seconds of audio a second: server {speed:.1f}, run {run_speed:.1f}, ratio {speed / run_speed:.2f}")
    late = sum(milliseconds > 100 for milliseconds in load.health_ms)
    print("Health, ms (median, 99%, worst):", np.percentile(load.health_ms, [50, 99, 100]).round(1))
    print(f"Health over 100 ms: {late} of {len(load.health_ms)}")
    print("Most memory in each fifth, MB:", [round(part.max()) for part in np.array_split(load.memory_mb, 5)])


if __name__ == "__main__":
    main()
