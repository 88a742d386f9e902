"""Properties of every command that writes. A new one must be added to COMMANDS."""

import inspect
import json
import os
import re
import shutil
import stat
from pathlib import Path

import pytest
import soundfile
import typer.main

from entendre.cli.main import app
from entendre.cli.output_guard import OUTPUT_PARAMETERS
from entendre.errors import EntendreError

FIXTURES = Path(__file__).parents[1] / "fixtures/format-1"
ROOT_COMMAND = typer.main.get_command(app)

# Each command line without its output path, and a valid output name.
COMMANDS = {
    "align": [("model talks/a.wav talks/a.txt -o", "out.jsonl"), ("model talks/a.wav text.txt --forced -o", "out.eaf")],
    "build": [("domain.yaml --base model -o", "out")],
    "data export": [("rows.jsonl --to nemo -o", "out.json"), ("rows.jsonl --to kaldi -o", "out")],
    "data import": [("talks -o", "out.jsonl")],
    "data split": [("rows.jsonl -o", "out")],
    "distill": [("model --audio rows.jsonl -o", "out")],
    "eval": [("model rows.jsonl --plot", "out.svg")],
    "label": [("rows.jsonl --domain domain.yaml --language en --base model -o", "out.jsonl")],
    "lm mix": [("ngrams -o", "out.arpa")],
    "lm train": [("text.txt -o", "out"), ("text.txt -o", "out.arpa")],
    "rank": [("model talks/a.wav -o", "out.jsonl")],
    "run": [("model rows.jsonl -o", "out.jsonl"), ("model talks --format srt -o", "out")],
    "score": [("rows.jsonl rows.jsonl --details", "out.jsonl")],
    "search-keywords": [("model talks --keyword stop -o", "out.csv")],
    "tag apply": [("tagger text.txt -o", "out.txt")],
    "tag train": [("text.txt -o", "out")],
    "train": [("rows.jsonl --language en -o", "out")],
    "tune": [("model rows.jsonl -o", "out")],
}
# These train or search for too long to run here, or replace nothing. Their refusals are still tested.
NOT_REPEATED = ("data split", "distill", "tag train", "train", "tune")
INVOCATIONS = [(f"{name} {arguments}", output) for name, cases in COMMANDS.items() for arguments, output in cases]


def run_command(line, output=""):
    ROOT_COMMAND.main([*line.split(), *filter(None, [output])], standalone_mode=False)


def take_snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def get_mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch, tone_model, say):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ENTENDRE_CACHE", str(tmp_path / "cache"))
    shutil.copytree(tone_model, "model")
    shutil.copytree(FIXTURES / "examples/lm", "ngrams")
    shutil.copytree(FIXTURES / "examples", "tagger")
    for directory in ("talks", "kaldi"):
        Path(directory).mkdir()
    soundfile.write("talks/a.wav", say("stop"), 16_000)
    row = {"id": "a", "audio": "talks/a.wav", "text": "stop", "intent": "Stop"}
    for name, text in {
        "talks/a.txt": "stop\n",
        "talks/a.srt": "1\n00:00:00,000 --> 00:00:01,000\nstop, corrected\n",
        "kaldi/wav.scp": "a talks/a.wav\n",
        "kaldi/text": "a stop\n",
        "rows.jsonl": json.dumps(row) + "\n",
        "text.txt": "stop the timer\nstop\n",
        "domain.yaml": "language: en\nintents: {Stop: {data: [{sentences: [stop]}]}}\n",
        "empty.jsonl": "",
    }.items():
        Path(name).write_text(text)


def list_writing_commands(command, name=""):
    for word, child in getattr(command, "commands", {}).items():
        yield from list_writing_commands(child, f"{name} {word}".strip())
    for parameter in command.params:
        is_path = "Path" in str(inspect.signature(command.callback).parameters.get(parameter.name))
        describes_writing = re.search(r"\b(write|save)\b", getattr(parameter, "help", None) or "", re.IGNORECASE)
        if parameter.name in OUTPUT_PARAMETERS or "-o" in parameter.opts or (is_path and describes_writing):
            assert parameter.name in OUTPUT_PARAMETERS, f"{name}: the guard does not know {parameter.name}"
            yield name


def test_every_writing_command_is_covered():
    assert set(list_writing_commands(ROOT_COMMAND)) == COMMANDS.keys()


@pytest.mark.parametrize(("line", "valid_output"), INVOCATIONS)
def test_a_harmful_output_is_refused_by_name_before_any_work(line, valid_output, monkeypatch):
    Path("link").symlink_to("talks/a.wav")
    inputs = [word for word in line.split() if Path(word).is_file()]
    others = ["talks/a.wav", "link", "domain.yaml", "model/model.json", "model/new.jsonl", "ngrams/ngrams.json"]
    directories = [] if "split" in line else ["talks"] if "srt" in line else ["talks", "kaldi"]
    before = take_snapshot()
    monkeypatch.setattr("onnxruntime.InferenceSession", lambda *_, **__: pytest.fail("a network was loaded"))
    for output in (*inputs, *others, *directories):
        with pytest.raises(EntendreError, match=output):
            run_command(line, output)
        assert take_snapshot() == before


@pytest.mark.parametrize(("line", "output"), [case for case in INVOCATIONS if not case[0].startswith(NOT_REPEATED)])
def test_a_repeated_command_keeps_permissions_and_other_files(line, output):
    before = take_snapshot()
    run_command(line, output)
    is_directory = Path(output).is_dir()
    Path(output).chmod(mode := 0o700 if is_directory else 0o600)
    for name in (".env", "notes/plan.txt") if is_directory else ():
        (path := Path(output, name)).parent.mkdir(exist_ok=True)
        path.write_text("mine")
        before[path] = b"mine"
    run_command(line, output)
    assert get_mode(output) == mode
    assert before.items() <= take_snapshot().items()


@pytest.mark.parametrize(
    ("line", "edited"),
    [
        ("run model talks --format srt -o out", "out/a.srt"),
        ("run model talks --format textgrid -o out", "out/a.TextGrid"),
        ("run model talks --format textgrid -o talks", "talks/a.TextGrid"),
        ("run model talks --format eaf -o talks", "talks/a.eaf"),
        ("data export rows.jsonl --to kaldi -o out", "out/text"),
        ("align model talks/a.wav talks/a.txt -o out.jsonl", "out.unmatched.json"),
    ],
)
def test_a_generated_file_is_not_replaced_once_it_is_edited(line, edited):
    run_command(line)
    run_command(line)
    Path(edited).write_text(Path(edited).read_text() + "\n")
    before = take_snapshot()
    with pytest.raises(EntendreError, match=f"{edited}: was edited"):
        run_command(line)
    assert take_snapshot() == before


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("run model empty.jsonl -o", "rows.jsonl"),
        ("run model empty.jsonl -o", "earlier.csv"),
        ("run model empty.jsonl -o", "talks/a.srt"),
        ("align model talks/a.wav other.txt -o", "rows.jsonl"),
        ("data export empty.jsonl --to nemo -o", "rows.jsonl"),
    ],
)
def test_an_empty_result_replaces_nothing(line, output):
    Path("other.txt").write_text("Whisk two eggs with sugar until pale.")
    Path("earlier.csv").write_text("id,text\na,stop\n")
    before = take_snapshot()
    with pytest.raises(EntendreError):
        run_command(line, output)
    assert take_snapshot() == before


@pytest.mark.parametrize("output", ["talks/a.txt", "new.opus", "new.srt"])
def test_a_manifest_takes_no_name_of_another_kind(output):
    with pytest.raises(EntendreError, match=f"{output}: .*and the output is JSON"):
        run_command("data import talks -o", output)


def test_an_input_that_another_input_leads_to_is_protected():
    Path("talks/a.txt").write_text('{"looks": "like JSON"}')
    with pytest.raises(EntendreError, match=r"a\.txt: is also an input"):
        run_command("data import talks --skip-bad -o talks/a.txt")


def test_a_corpus_in_the_language_model_directory_is_kept():
    shutil.copy("text.txt", "ngrams/corpus.txt")
    run_command("lm train ngrams/corpus.txt -o ngrams")
    assert Path("ngrams/corpus.txt").read_text() == Path("text.txt").read_text()


def test_a_private_model_does_not_change_the_mode_of_its_hard_linked_base():
    shutil.copytree("model", "out")
    Path("out/tones.onnx").chmod(0o600)
    base_mode = get_mode("model/tones.onnx")
    run_command("build domain.yaml --base model -o out")
    assert (get_mode("out/tones.onnx"), get_mode("model/tones.onnx")) == (0o600, base_mode)


def test_a_user_file_with_the_name_of_a_new_model_file_is_kept():
    Path("model/report.html").write_text("mine")
    with pytest.raises(EntendreError, match=r"report\.html: was not written by Entendre"):
        run_command("train rows.jsonl --language en -o model")


def test_tuning_in_place_replaces_no_mapped_file():
    run_command("build --base model --text text.txt -o open")
    paths = [Path("open"), *Path("open/lm").iterdir()]
    inodes, settings = [path.stat().st_ino for path in paths], Path("open/model.json").stat().st_ino
    content = json.loads(Path("open/model.json").read_text())
    Path("open/model.json").write_text(json.dumps(content))
    run_command("tune open rows.jsonl -o open")
    assert [path.stat().st_ino for path in paths] == inodes
    assert Path("open/model.json").stat().st_ino != settings


def test_audio_on_another_drive_gets_an_absolute_path(monkeypatch):
    def refuse_relative_path(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", refuse_relative_path)
    run_command("data import talks -o out.jsonl")
    run_command("run model talks/a.wav -o out.eaf")
    assert json.loads(Path("out.jsonl").read_text())["audio"] == str(Path("talks/a.wav").resolve())
    assert "RELATIVE_MEDIA_URL" not in Path("out.eaf").read_text()
