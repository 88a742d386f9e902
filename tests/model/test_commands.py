import json

import numpy as np
import pytest
import soundfile


@pytest.fixture
def manifest(say, tmp_path):
    labels = {"a": ("stop", "Stop", {}), "b": ("set a timer for two minutes", "StartTimer", {"minutes": 3})}
    rows = []
    for name, (text, intent, slots) in labels.items():
        soundfile.write(tmp_path / f"{name}.wav", say(text), 16_000)
        rows.append(json.dumps({"audio": f"{name}.wav", "text": text, "intent": intent, "slots": slots}))
    (tmp_path / "test.jsonl").write_text("\n".join(rows))
    return tmp_path / "test.jsonl"


def test_run_keeps_the_order_and_goes_on_after_a_bad_file(run_entendre, tone_model, manifest, say, tmp_path):
    (tmp_path / "broken.wav").write_text("no audio")
    soundfile.write(tmp_path / "long.flac", np.tile(np.pad(say("stop"), 100_000), 2), 16_000)
    done = run_entendre(
        "run", tone_model, tmp_path / "b.wav", tmp_path / "broken.wav", manifest, tmp_path / "long.flac"
    )
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["id"] for row in rows] == ["b", "a", "b", "long-0001", "long-0002"]
    assert ["start" in row for row in rows] == [False, False, False, True, True]
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "broken.wav" in done.stderr


def test_eval_reports_the_error_and_the_noise_ladder(run_entendre, tone_model, manifest, tmp_path):
    soundfile.write(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 50_000), 16_000)
    done = run_entendre("eval", tone_model, manifest, "--noise", tmp_path / "noise.wav", "--snr", "40", "-20", "--json")
    report = json.loads(done.stdout)
    assert (report["command_accuracy"], report["word_error_rate"]) == (0.5, 0)
    assert [error["id"] for error in report["errors"]] == ["b"]
    assert [(level["snr_db"], level["command_accuracy"]) for level in report["noise"]] == [(40, 0.5), (-20, 0)]
    assert "minutes" in run_entendre("eval", tone_model, manifest).stdout


def test_build_says_what_it_loaded_and_tune_saves_a_model(run_entendre, tone_base, demo_folder, manifest, tmp_path):
    built = run_entendre("build", demo_folder / "home.yaml", "-o", tmp_path / "home", "--base", tone_base)
    assert "Intents (5): SwitchLights" in built.stdout
    assert built.stdout.count("  -> ") == 4
    (tmp_path / "text.txt").write_text("set a timer\n")
    run_entendre("build", "-o", tmp_path / "open", "--base", tone_base, "--text", tmp_path / "text.txt")
    assert "After" in run_entendre("tune", tmp_path / "open", manifest, "-o", tmp_path / "open").stdout
    assert json.loads(run_entendre("run", tmp_path / "open", tmp_path / "a.wav").stdout)["text"] == "stop"


def test_the_demo_runs(run_entendre, home_model):
    done = run_entendre("demo", "--base", home_model)
    assert done.returncode == 0
    assert "brightness=40" in done.stdout
