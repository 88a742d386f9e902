"""`run` over Ray, and after an interruption."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest
import soundfile

import entendre
from entendre.batch.checkpoint import open_checkpoint
from entendre.batch.jobs import DecodeJob, list_jobs
from entendre.batch.shards import group_by_speaker, run_sharded
from entendre.corpus import Row
from entendre.errors import InputError

NUMBERS = ["two", "three", "four", "five", "six", "seven"]

# In a process of its own, since a process keeps its settings for Ray once it has started a cluster.
KILLING_MAP = """
import json, os, signal
from pathlib import Path
from entendre.cluster import ordered_map

def load():
    with open("loads", "a") as file:
        print(os.getpid(), file=file)
    return os.getpid()

def work(worker, item):
    if item == 50 and not Path("killed").exists():
        Path("killed").write_text(str(worker))
        os.kill(worker, signal.SIGKILL)
    return item * item

print(json.dumps(list(ordered_map(load, work, range(100), "local"))))
"""


@pytest.fixture
def clips(tmp_path, say):
    (folder := tmp_path / "clips").mkdir()
    for index, number in enumerate(NUMBERS):
        soundfile.write(folder / f"{index}.wav", say(f"set a timer for {number} minutes"), 16_000)
    return sorted(folder.iterdir())


def reached(pipe, process):
    """The writing end of a named pipe, once `process` has opened the other."""
    while process.poll() is None:
        with suppress(OSError):
            return os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb")
        time.sleep(0.02)
    pytest.fail("the run ended early")


def minutes(output):
    return [json.loads(line)["slots"][0]["value"] for line in output.read_text().splitlines()]


def test_a_killed_worker_loses_and_doubles_nothing(tmp_path, on_loopback):
    printed = subprocess.check_output([sys.executable, "-c", KILLING_MAP], cwd=tmp_path, env=on_loopback)
    assert json.loads(printed) == [item * item for item in range(100)]
    loads = (tmp_path / "loads").read_text().split()
    assert (tmp_path / "killed").read_text() in loads
    assert len(loads) == len(set(loads))


def test_ray_gives_the_same_output_and_errors_as_one_process(run_entendre, tone_model, clips, tmp_path, on_loopback):
    clips[2].write_bytes(b"damaged")
    alone = run_entendre("run", tone_model, "clips", cwd=tmp_path)
    spread = run_entendre("run", tone_model, "--ray", "clips", "-o", "out.jsonl", cwd=tmp_path, env=on_loopback)
    assert minutes(tmp_path / "out.jsonl") == [2, 3, 5, 6, 7]
    assert (tmp_path / "out.jsonl").read_text() == alone.stdout
    assert spread.returncode == alone.returncode == 2
    assert "2.wav" in alone.stderr
    assert spread.stderr.endswith(alone.stderr)


def test_an_address_where_no_cluster_listens_is_refused(run_entendre, tone_model, clips):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        finished = run_entendre("run", tone_model, clips[0], "--ray", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert (finished.returncode, finished.stderr.count("\n")) == (2, 1)
    assert "cannot use this Ray cluster" in finished.stderr


def test_a_speakers_clips_stay_in_one_shard():
    jobs = [DecodeJob(Row(speaker=speaker)) for speaker in ("a", "b", "a", "b", None, "c", None, "c")]
    assert [len(shard) for shard in group_by_speaker(jobs)] == [4, 1, 3]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_an_interrupted_run_keeps_the_earlier_output_and_resumes(run_entendre, tone_model, clips, tmp_path, stop):
    (output := tmp_path / "out" / "results.jsonl").parent.mkdir()
    output.write_text("earlier")
    clips[3].rename(tmp_path / "aside")
    os.mkfifo(clips[3])  # the run stalls here
    arguments = ["run", tone_model, *clips, "-o", output]
    with subprocess.Popen([sys.executable, "-m", "entendre", *arguments]) as process, reached(clips[3], process):
        process.send_signal(stop)
    # The pipe is closed before the wait: Python handles a signal that comes just before a read only after that read.
    assert process.returncode in (-signal.SIGKILL, 128 + signal.SIGINT)
    assert output.read_text() == "earlier"

    (tmp_path / "aside").replace(clips[3])
    # Only a run that does not read this file again can still know what it said.
    status = clips[0].stat()
    clips[0].write_bytes(bytes(status.st_size))
    os.utime(clips[0], ns=(status.st_atime_ns, status.st_mtime_ns))
    clips[1].write_bytes(clips[5].read_bytes())
    assert run_entendre(*arguments).returncode == 0
    assert minutes(output) == [2, 7, 4, 5, 6, 7]
    assert list(output.parent.iterdir()) == [output]


def test_results_come_back_exactly_and_only_under_the_same_options(tone_model, clips, tmp_path):
    def interrupted(options, load):
        with suppress(KeyboardInterrupt), open_checkpoint(tmp_path / "out", tone_model, options) as checkpoint:
            found = list(run_sharded(load, list_jobs(clips), checkpoint=checkpoint))
            raise KeyboardInterrupt
        return found

    model = entendre.load(tone_model)
    first = interrupted("same", lambda: model)
    assert interrupted("same", model.greedy) == first
    assert [result.intent for _, result in interrupted("other", model.greedy)] == [None] * len(clips)


def test_two_runs_cannot_write_one_output(tone_model, tmp_path):
    second = open_checkpoint(tmp_path / "out", tone_model, ())
    with open_checkpoint(tmp_path / "out", tone_model, ()), pytest.raises(InputError, match="another run"):
        second.__enter__()


def test_a_run_that_fails_leaves_its_output_alone(run_entendre, tone_model, clips, tmp_path):
    (output := tmp_path / "out.jsonl").write_text("earlier")
    recording = clips[1].read_bytes()
    for arguments in ([tmp_path / "missing.wav", "-o", output], [output, "-o", output], [clips[0], "-o", clips[1]]):
        assert run_entendre("run", tone_model, *arguments).returncode == 2
    assert (output.read_text(), clips[1].read_bytes()) == ("earlier", recording)
    assert not list(tmp_path.glob(".*"))
