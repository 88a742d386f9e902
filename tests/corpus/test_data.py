"""Checking, splitting, importing and exporting."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from entendre.cli.data import app
from entendre.corpus import Row, read_rows, write_manifest
from entendre.corpus.check import check_files
from entendre.corpus.split import assign_splits, hold_out
from entendre.errors import InputError


def data(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def lines(*rows):
    return "".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows)


def test_check_lists_every_problem_with_its_line(write, record):
    write("cut.wav", record("a.wav").read_bytes()[:50_000])
    write("text.wav", "not audio")
    train = lines(
        {"id": "good", "audio": "a.wav", "end": 3, "text": "<n Deux > nuits", "speaker": "ann"},
        {"audio": "missing.wav"},
        {"audio": "text.wav"},
        {"audio": "cut.wav"},
        {"id": "late", "audio": "a.wav", "start": 9, "end": 12},
        {"id": "good", "audio": "a.wav", "end": 1},
        {"id": "open", "audio": "a.wav", "end": 1, "text": "<n deux"},
        {"id": "long", "audio": "a.wav", "end": 0.5, "text": "word " * 10},
        {"id": "side", "audio": "a.wav", "end": 1, "channel": 1},
        "{oops",
    )
    dev = lines(
        {"audio": "../a.wav", "start": 2.9, "end": 5, "text": "z", "speaker": "ann"},
        {"audio": "../a.wav", "start": 1, "end": 2},
    )
    report = check_files([write("train.jsonl", train), write("dev/dev.jsonl", dev)])
    causes = [
        "No such file",
        "not an audio",
        "truncated",
        "past the end",
        "twice",
        "unbalanced",
        "too long",
        "channel",
        "JSON",
    ]
    expected = {f"train.jsonl:{line}": cause for line, cause in enumerate(causes, 2)} | {"dev.jsonl:2": "train.jsonl:1"}
    found = {
        Path(source_location).name: cause
        for source_location, cause in (problem.split(": ", 1) for problem in report.problems)
    }
    assert found.keys() == expected.keys()
    assert all(cause in found[source_location] for source_location, cause in expected.items())
    assert [note.split(": ")[-1] for note in report.notes] == ["ann", "z"]
    with pytest.raises(InputError, match="and 7 more"):
        report.raise_problems(shown=3)


def test_check_says_what_a_corpus_holds(write, record):
    record("a.wav", seconds=36)
    path = write("a.jsonl", lines({"audio": "a.wav", "text": "<n Bá > ba!", "speaker": "ann", "intent": "x"}))
    assert json.loads(data("check", path, "--json"))["parts"][str(path)] == {
        **{"rows": 1, "transcribed": 1, "words": 2, "hours": 0.01, "speakers": 1},
        **{"alphabet": {"b": 2, "á": 1, "a": 1}, "concepts": {"n": 1}, "intents": {"x": 1}},
    }
    assert "alphabet (3): a b á" in data("check", path)


@pytest.mark.parametrize("seed", range(5))
def test_speakers_are_kept_apart(seed):
    rows = [Row(speaker=f"s{size}") for size in range(1, 21) for _ in range(size)]
    parts = assign_splits(rows, {"dev": 0.1, "test": 0.2}, seed)
    assert len(set(zip((row.speaker for row in rows), parts, strict=True))) == 20
    assert (parts.count("dev"), parts.count("test")) == (pytest.approx(21, abs=10), pytest.approx(42, abs=10))
    assert parts == assign_splits(rows, {"dev": 0.1, "test": 0.2}, seed)


def test_with_too_few_speakers_recordings_then_rows_are_kept_apart():
    train, dev = hold_out([Row(speaker=f"s{n % 2}", audio=f"{n // 10}.wav") for n in range(100)])
    assert (len(train), len(dev), len({row.audio for row in dev})) == (90, 10, 1)
    assert list(map(len, hold_out([Row(speaker="s", audio="a.wav")] * 50))) == [45, 5]
    assert list(map(len, hold_out([Row(), Row()]))) == [1, 1]
    with pytest.raises(InputError, match="too few"):
        hold_out([Row()])


def test_import_then_split(write, record, tmp_path):
    audio = [record(f"in/{n}.wav", 0.1) for n in range(10)]
    table = write(
        "in/a.csv", "audio;speaker;end\n" + "".join(f"{n}.wav;s{n // 2};\n" for n in range(10)) + "x.wav;s;soon\n"
    )
    with pytest.raises(InputError, match=r"a\.csv:12"):
        data("import", table, "-o", tmp_path / "all.jsonl")
    assert not (tmp_path / "all.jsonl").exists()
    data("import", table, "-o", tmp_path / "all.jsonl", "--skip-bad")
    data("split", tmp_path / "all.jsonl", "-o", tmp_path / "parts", "--dev", "0.2")
    train, dev = (list(read_rows(tmp_path / f"parts/{name}.jsonl")) for name in ("train", "dev"))
    assert (len(dev), dev[0].speaker) == (2, dev[1].speaker)
    assert sorted(row.audio.resolve() for row in train + dev) == audio
    with pytest.raises(InputError, match="exists"):
        data("split", tmp_path / "all.jsonl", "-o", tmp_path / "parts")


@pytest.mark.parametrize(("toolkit", "name"), [("kaldi", "out"), ("nemo", "out.json"), ("lhotse", "out.jsonl.gz")])
def test_an_export_reads_back(record, tmp_path, toolkit, name):
    rows = [
        Row(id="ann-1", audio=record("a.wav", channels=2), start=1, end=2.5, channel=1, speaker="ann", text="<n é >"),
        Row(id="bob-1", audio=record("b c.wav", 3), speaker="bob", text="b"),
    ]
    write_manifest(rows, tmp_path / "m.jsonl")
    data("export", tmp_path / "m.jsonl", "--to", toolkit, "-o", tmp_path / name)
    for row, read in zip(rows, read_rows(tmp_path / name), strict=True):
        keys = {"id", "audio", "channel", "speaker", "text"}
        assert read.model_dump(include=keys) == row.model_dump(include=keys)
        assert (read.start or 0, read.stated_seconds) == (row.start or 0, row.stated_seconds or 3)


def test_kaldi_export_never_replaces_another_folder_or_writes_a_command(write, record, tmp_path):
    record("a.wav")
    with pytest.raises(InputError, match="not an earlier export"):
        data("export", tmp_path / "a.wav", "--to", "kaldi", "-o", tmp_path)
    with pytest.raises(InputError, match="command"):
        data("export", write("m.jsonl", lines({"audio": "a |", "end": 1})), "--to", "kaldi", "-o", tmp_path / "out")
