import os

import pytest
import typer
from typer.testing import CliRunner

from entendre.cli.main import app
from entendre.cli.threads_option import add_threads_option
from entendre.runtime.onnx import open_network
from entendre.runtime.threads import count_usable_cpus, get_thread_limit


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000"}, 16),
        ({"cpu.max": "250000 100000"}, 2),
        ({"cpu.max": "50000 100000"}, 1),
        ({"pod/cpu.max": "300000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
    ],
)
def test_a_cgroup_quota_limits_the_cpu_count(tmp_path, monkeypatch, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(16)), raising=False)
    contents = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": "0::/pod/app"}
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert count_usable_cpus(tmp_path) == expected


@pytest.mark.parametrize(("variable", "expected"), [("", 1), ("many", 1), ("0", 1), ("3", 3), ("4,2", 4)])
def test_the_thread_limit_is_the_variable_or_the_affinity_mask(monkeypatch, variable, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {5}, raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setenv("OMP_NUM_THREADS", variable)
    assert get_thread_limit() == expected


def test_the_threads_option_reaches_onnx_sessions_for_one_command(tone_base):
    probe, environment = typer.Typer(), dict(os.environ)

    @probe.command()
    def print_thread_count():
        print(open_network(tone_base / "tones.onnx").get_session_options().intra_op_num_threads)

    assert CliRunner().invoke(add_threads_option(probe), ["--threads", "3"]).output == "3\n"
    assert os.environ == environment


@pytest.mark.parametrize("command", ["build", "run", "eval", "tune", "listen", "serve", "train", "distill", "align"])
def test_commands_that_compute_take_the_threads_option(command):
    assert "--threads N" in CliRunner().invoke(app, [command, "--help"]).output
