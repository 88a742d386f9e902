"""Each command that writes is killed in the middle of a write, then meets a full disk, and then is run again."""

import json
import shutil
import subprocess
import sys

import pytest
import soundfile

import entendre
from entendre.errors import InputError
from entendre.io.outputs import open_work_directory, write_atomically
from entendre.lm import load_lm

# Past the limit on a file's size, a process is killed outright; if it ignores that signal, its write fails instead.
LIMITED = """
import resource, signal, sys
from entendre.cli.main import main

def limit_once_writing(event, arguments):
    if event == "open" and "/.{name}." in str(arguments[0]) and not str(arguments[0]).endswith("lock"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**5,) * 2)

signal.signal(signal.SIGXFSZ, signal.{handler})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
sys.addaudithook(limit_once_writing)
main()
"""
SCRATCH = "--base deepspeech2-small"
COMMANDS = {
    "build": ("build big.yaml --base teacher", "model"),
    "train": (f"train rows.jsonl --language en --epochs 1 {SCRATCH}", "model"),
    "distill": (f"distill teacher --audio rows.jsonl --hours 0.001 {SCRATCH}", "model"),
    "lm train to ARPA": ("lm train text.txt", "lm.arpa"),
    "lm train to a folder": ("lm train text.txt", "lm"),
    "run": ("run teacher rows.jsonl", "results.jsonl"),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, tone_model, say):
    folder = tmp_path_factory.mktemp("inputs")
    teacher = shutil.copytree(tone_model, folder / "teacher")
    settings = json.loads((teacher / "model.json").read_text()) | {"language": "mdw"}  # no voice, so no synthesis
    (teacher / "model.json").write_text(json.dumps(settings))
    # A build hard-links all but model.json into its draft, so long intent names take that file past the size limit.
    intents = {f"{'Go' * 250}{number}": {"data": [{"sentences": [f"go {number}"]}]} for number in range(300)}
    (folder / "big.yaml").write_text(json.dumps({"language": "en", "intents": intents}))
    (folder / "text.txt").write_text("\n".join(f"a{number} b{number} c{number}" for number in range(30_000)))
    with (folder / "rows.jsonl").open("w") as file:
        for number in range(20):
            soundfile.write(folder / f"{number}.wav", say("stop") * (1 - number / 100), 16_000)
            print(json.dumps({"audio": f"{number}.wav", "text": "stop"}), file=file)
    return folder


@pytest.fixture(autouse=True)
def _own_cache(inputs, monkeypatch):
    monkeypatch.setenv("ENTENDRE_CACHE", str(inputs / "cache"))


def contents(path):
    return {file: file.read_bytes() for file in [path, *path.rglob("*")] if file.is_file()}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_earlier_output_survives_and_a_rerun_recovers(command, inputs, tone_model, run_entendre, tmp_path):
    words, name = COMMANDS[command]
    output = tmp_path / name
    arguments = [*words.split(), "-o", output]
    if name == "model":
        shutil.copytree(tone_model, output)
    elif name == "results.jsonl":
        output.write_text("earlier")
    else:  # this also fills numba's cache, whose files would otherwise be the first to pass the limit
        assert run_entendre(*arguments, "--order", 2, cwd=inputs).returncode == 0
    earlier = contents(output)

    for handler, status in (("SIG_DFL", -25), ("SIG_IGN", 1)):
        limited = [sys.executable, "-B", "-c", LIMITED.format(handler=handler, name=name), *arguments]
        done = subprocess.run(limited, capture_output=True, text=True, cwd=inputs)
        assert done.returncode == status, done.stderr
        assert contents(output) == earlier
    assert "Traceback" not in done.stderr
    assert name in done.stderr.splitlines()[-1]

    assert run_entendre(*arguments, cwd=inputs).returncode == 0
    assert list(tmp_path.iterdir()) == [output]
    assert contents(output) != earlier
    if name != "results.jsonl":
        (entendre.load if name == "model" else load_lm)(output)


def test_a_folder_that_a_kill_left_aside_comes_back(tmp_path):
    (tmp_path / ".model.previous").mkdir()
    (tmp_path / ".model.previous/weights").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), write_atomically(tmp_path / "model"):
        raise KeyboardInterrupt
    assert contents(tmp_path) == {tmp_path / "model/weights": b"earlier"}


def test_two_trainings_cannot_share_an_output(tmp_path):
    second = open_work_directory(tmp_path / "model")
    with open_work_directory(tmp_path / "model"), pytest.raises(InputError, match="model: another run is writing it"):
        second.__enter__()
