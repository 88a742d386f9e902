"""`eval` with values left out of the domain, and over the thresholds, on the tone model."""

import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
import typer.main

import entendre
from entendre.build import build
from entendre.cli.main import app
from entendre.errors import InputError
from entendre.evaluate import evaluate
from entendre.evaluate.left_out import leave_out_values
from entendre.scoring import CONVENTIONS

DOMAIN = """\
language: en
intents:
  Open: {data: [{sentences: ["open the {door}"]}]}
  Move: {data: [{sentences: ["from {floor:origin} to {floor:target}"]}]}
  Heat: {data: [{sentences: ["heat {1..9:level}"]}]}
  Note: {data: [{sentences: ["note {text}"]}]}
lists:
  door: {values: [gate, shed%s]}
  floor: {range: {from: 1, to: 5}}
  text: {wildcard: true}
"""
GRATE = ', {in: "(grate|iron grille)", out: Grate}'
ROWS = [
    ("open the gate", {"intent": "Open", "slots": {"door": "gate"}}),
    ("open the grate", {"intent": "Open", "slots": {"door": "Grate"}}),
    ("open the shed", {"intent": "Open", "slots": {"door": "gate"}}),  # a wrong command
    ("open the zoo", {"intent": "Open", "slots": {"door": "shed"}}),  # a false reject
    ("heat two", {"intent": None}),  # a false accept
]


@pytest.fixture(scope="module")
def directory(tone_base, say, tmp_path_factory):
    directory = tmp_path_factory.mktemp("false-accepts")
    for name, extra_value in (("full", GRATE), ("reduced", "")):
        (directory / f"{name}.yaml").write_text(DOMAIN % extra_value)
        build(directory / f"{name}.yaml", directory / name, str(tone_base))
    for index, (text, _) in enumerate(ROWS):
        soundfile.write(directory / f"{index}.wav", say(text), 16_000)
    write_manifest(directory, *({"audio": f"{index}.wav", **labels} for index, (_, labels) in enumerate(ROWS)))
    soundfile.write(directory / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 16_000), 16_000)
    return directory


@pytest.fixture(scope="module")
def model(directory):
    return entendre.load(directory / "full")


def write_manifest(directory, *rows):
    (path := directory / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def run_eval(*arguments):
    typer.main.get_command(app).main(["eval", *map(str, arguments)], standalone_mode=False)


def get_counts(evaluation, threshold=0.5):
    [point] = [point for point in evaluation.curves[None] if point.threshold == threshold]
    return point.out_of_domain, point.false_accepts, point.in_domain, point.false_rejects, point.wrong_commands


def test_leaving_a_value_out_equals_building_without_it(model, directory, say):
    reduced, _ = leave_out_values(model, ["door=grate"], replace(CONVENTIONS["default"], language="en"))
    rebuilt = entendre.load(directory / "reduced")
    for text in ("open the grate", "open the iron grille", "open the gate"):
        for threshold in (0, 0.5):
            actual, expected = (own.understand(say(text), 16_000, threshold=threshold) for own in (reduced, rebuilt))
            assert actual.to_dict() == expected.to_dict()
    assert model.parse("open the grate").intent == "Open"


def test_each_operating_point_equals_a_run_at_its_threshold_and_clips_are_encoded_once(model, directory, monkeypatch):
    calls, compute_log_probs = [], model.acoustic.compute_log_probs
    monkeypatch.setattr(model.acoustic, "compute_log_probs", lambda clip: calls.append(1) or compute_log_probs(clip))
    evaluation = evaluate(model, directory / "rows.jsonl", leave_out=["grate"])
    assert len(calls) == len(ROWS)
    assert get_counts(evaluation, 0.99) == (2, 1, 3, 1, 1)
    assert get_counts(evaluation, 0)[:2] == (2, 2)
    separate = evaluate(model.customised(threshold=0), directory / "rows.jsonl", leave_out=["grate"])
    assert separate.curves == evaluation.curves
    assert separate.clean.get("intent_accuracy") == pytest.approx(1 - (2 + get_counts(evaluation, 0)[3]) / len(ROWS))


def test_json_and_plot_have_a_curve_for_each_noise_level(directory, tmp_path, capsys):
    options = ["--leave-out", "grate", "--plot", tmp_path / "plot.svg", "--threshold", 0.85, "--json"]
    run_eval(directory / "full", directory / "rows.jsonl", *options, "--noise", directory / "noise.wav", "--snr", 40)
    record = json.loads(capsys.readouterr().out)
    [point] = [point for point in record["thresholds"] if point["threshold"] == record["threshold"] == 0.85]
    assert (point["false_accept_rate"], point["false_reject_rate"]) == (1 / 2, 1 / 3)
    assert len(record["noise"][0]["thresholds"]) == len(record["thresholds"])
    assert [error["asr_text"] for error in record["errors"] if error["rejection_reason"]] == ["open the zoo"]
    image = ElementTree.parse(tmp_path / "plot.svg")
    assert len(image.findall("{*}polyline")) == 2
    tooltips = [title.text for title in image.findall(".//{*}title")]
    assert "clean, threshold 0.85: 50.0% false accepts, 33.3% false rejects" in tooltips


def test_errors_show_the_failed_word_and_the_nearest_command(directory, capsys):
    run_eval(directory / "full", directory / "rows.jsonl", "--by-threshold")
    lines = capsys.readouterr().out.splitlines()
    [reason] = [line for line in lines if line.startswith("  rejected: ")]
    assert "'zoo'" in reason and "nearest command: Open" in reason
    assert ["0.5", "(in", "use)", "100.00", "25.00", "25.00"] in [line.split() for line in lines]


@pytest.mark.parametrize(("spec", "left_out_count"), [("3", 3), ("level=3", 1), ("origin=3", 2), (" door = GRATE ", 1)])
def test_typed_rows_are_matched_by_value_or_by_tagged_words(model, tmp_path, spec, left_out_count):
    manifest = write_manifest(
        tmp_path,
        {"text": "heat three", "intent": "Heat", "slots": {"level": "3"}},
        {"text": "from <origin three > to <target one >", "intent": "Move"},
        {"text": "from one to three", "intent": "Move", "slots": {"origin": 1, "target": 3}},
        {"text": "open the <door iron grille >", "intent": "Open"},
        {"text": "note <text three >", "intent": "Note"},
    )
    assert get_counts(evaluate(model, manifest, leave_out=[spec])) == (left_out_count, 0, 5 - left_out_count, 0, 0)


def test_a_statistical_model_rejects_a_left_out_value(say, tmp_path):
    model = entendre.load(Path(__file__).parents[1] / "fixtures/format-2/statistical")
    rows = [{"audio": f"{word}.wav", "text": f"go <way {word} >", "intent": "Go"} for word in ("up", "down")]
    for word in ("up", "down"):
        soundfile.write(tmp_path / f"{word}.wav", say(f"go {word}"), 16_000)
    manifest = write_manifest(tmp_path, *rows)
    assert get_counts(evaluate(model, manifest, by_threshold=True)) == (0, 0, 2, 0, 0)
    assert get_counts(evaluate(model, manifest, leave_out=["way=-1"])) == (1, 0, 1, 0, 0)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("sheds", "lists no value 'sheds'; did you mean 'shed'"),
        ("dor=shed", "no slot 'dor'; did you mean 'door'"),
        ("level=shed", "the slot 'level' lists no value 'shed'"),
        ("text=milk", "the slot 'text' has no list of values"),
        ("level=7", "no row has a value of --leave-out"),
    ],
)
def test_a_value_that_tests_nothing_is_refused(model, directory, spec, message):
    with pytest.raises(InputError, match=message):
        evaluate(model, directory / "rows.jsonl", leave_out=[spec])


def test_a_plot_needs_intents_and_an_svg_file(directory, tone_base, tmp_path):
    with pytest.raises(InputError, match="has no intents"):
        run_eval(tone_base, directory / "rows.jsonl", "--plot", tmp_path / "plot.svg")
    with pytest.raises(InputError, match="the output is an SVG image"):
        run_eval(directory / "full", directory / "rows.jsonl", "--plot", tmp_path / "plot.png")
    assert not list(tmp_path.iterdir())
