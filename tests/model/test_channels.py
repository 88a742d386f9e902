"""Channels with different speech are decoded separately, and damage never leaves an accepted command."""

import csv
import io
import json

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

import entendre
from entendre.audio.channels import ChannelAnalyser, GroupExtractor
from entendre.audio.read import read_audio
from entendre.cli.decoding_options import read_boost_phrases
from entendre.cli.main import app
from entendre.corpus import read_rows

RATE = 16_000
LIGHT, TIMER = "turn off the kitchen light", "set a timer for five minutes"


@pytest.fixture(scope="module")
def model(tone_model):
    return entendre.load(tone_model)


def place_clips(duration_s, *clips):
    """Channels shaped (sample_count, 2) from (channel, start_s, samples) triples."""
    channels = np.zeros((round(duration_s * RATE), 2), np.float32)
    for channel, start_s, samples in clips:
        channels[round(start_s * RATE) :][: len(samples), channel] += samples
    return channels


def invoke_run(*arguments):
    return CliRunner().invoke(app, ["run", *map(str, arguments)])


@pytest.fixture(scope="module")
def call_file(tmp_path_factory, say):
    path = tmp_path_factory.mktemp("calls") / "call.wav"
    soundfile.write(path, place_clips(5, (1, 0, say(LIGHT)), (0, 1.1, say(TIMER))), RATE)
    return path


@pytest.mark.parametrize(
    ("mixing", "delay", "expected"),
    [
        ([[1, 0], [1, 0]], 0, [(0, 1)]),
        ([[1, 0], [-0.2, 0]], 0, [(0, 1)]),
        ([[1, 0.8], [0.8, 1]], 200, [(0, 1)]),
        ([[1, 0], [0, 1]], 0, [(0,), (1,)]),
        ([[1, 0.15], [0.15, 1]], 0, [(0,), (1,)]),
        ([[1, 0], [0, 0]], 0, [(0,), (1,)]),
    ],
    ids=["identical", "inverted and quiet", "two microphones", "two speakers", "crosstalk", "one silent"],
)
def test_channels_are_grouped_by_their_sound(demo_folder, mixing, delay, expected):
    sources = [np.resize(read_audio(demo_folder / name), 40_000) for name in ("1-lights.opus", "3-timer.opus")]
    left, right = np.array(mixing) @ sources
    analyser = ChannelAnalyser(2)
    for block in np.array_split(np.stack([left, np.roll(right, delay)]), 31, axis=1):
        analyser.feed(block)
    assert analyser.get_groups() == expected


def test_crosstalk_is_muted_and_double_talk_is_kept(demo_folder):
    first, second = (np.resize(read_audio(demo_folder / name), 40_000) for name in ("1-lights.opus", "3-timer.opus"))

    def extract(channel):
        return GroupExtractor([(0,), (1,)], (1,)).feed(np.stack([first, channel]), last=True)

    assert np.std(extract(0.1 * np.roll(first, 30))) < 0.05 * np.std(0.1 * first)
    assert np.std(extract(0.3 * second) - 0.3 * second) < 0.05 * np.std(0.3 * second)


def test_each_channel_gives_its_own_rows_in_time_order(model, call_file):
    rows = [(result.id, result.channel, result.text) for result in model.results(call_file)]
    assert rows == [("call-0001", 1, LIGHT), ("call-0002", 0, TIMER)]
    result = model.understand(call_file)
    assert [(own.channel, own.text) for own in (result, *result.additional_commands)] == [(1, LIGHT), (0, TIMER)]
    (selected,) = model.results(call_file, channel=0)
    assert (selected.id, selected.channel, selected.text) == ("call", 0, TIMER)
    with pytest.raises(entendre.InputError, match=r"call\.wav: has no channel 2"):
        model.understand(call_file, channel=2)
    with pytest.raises(entendre.InputError, match="select one"):
        model.alternatives(call_file)


@pytest.mark.parametrize("source", ["file", "array", "iterator"])
def test_a_long_call_with_crosstalk_gives_each_command_once(model, say, tmp_path, source):
    channels = place_clips(37, (0, 1, say(LIGHT)), (1, 6, say(TIMER)), (0, 33, say("stop")))
    channels = channels @ np.array([[1, 0.08], [0.08, 1]], np.float32)
    soundfile.write(tmp_path / "a.wav", channels, RATE)
    audio = {"file": tmp_path / "a.wav", "array": channels, "iterator": iter(np.array_split(channels, 99))}[source]
    results = [(result.channel, result.text) for result in model.utterances(audio, RATE)]
    assert results == [(0, LIGHT), (1, TIMER), (0, "stop")]


@pytest.mark.parametrize(("gain", "channel"), [(1, None), (-1, None), (0, 0)])
def test_one_speaker_in_stereo_gives_one_row(model, say, gain, channel):
    (result,) = model.results(np.stack([say(LIGHT), gain * say(LIGHT)]), RATE)
    assert (result.id, result.text, result.channel) == ("audio", LIGHT, channel)
    assert result.intent


def test_csv_and_subtitles_keep_channels_speakers_and_slots(tone_model, call_file, tmp_path):
    assert invoke_run(tone_model, call_file, "-o", tmp_path / "a.csv").exit_code == 0
    rows = list(csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text("utf-8-sig"))))
    assert [(row["channel"], row["slot:minutes"]) for row in rows] == [("1", ""), ("0", "5")]
    assert [(row.channel, row.slots[0].value) for row in read_rows(tmp_path / "a.csv")][1] == (0, 5)
    assert f"[channel 1] {LIGHT.capitalize()}.\n\n2\n" in invoke_run(tone_model, call_file, "--format", "srt").stdout
    assert invoke_run(tone_model, call_file, "--channel", 1, "--format", "text").stdout == f"{LIGHT}\n"
    manifest = tmp_path / "turns.csv"
    manifest.write_text(f"id,audio,channel,speaker\na,{call_file},0,Ann\nb,{call_file},1,B<b>\n")
    cues = invoke_run(tone_model, manifest, "--format", "vtt", "--no-readable").stdout.splitlines()[3::3]
    assert cues == [f"<v B&lt;b&gt;, channel 1>{LIGHT}", f"<v Ann, channel 0>{TIMER}"]
    records = map(json.loads, invoke_run(tone_model, manifest).stdout.splitlines())
    assert [(record["channel"], record["speaker"]) for record in records] == [(0, "Ann"), (1, "B<b>")]


def test_recordings_of_one_name_get_distinct_ids(tone_model, say, tmp_path):
    paths = [tmp_path / name for name in ("d1/x.wav", "d2/x.wav", "d2/y.wav", "d1/x.wav")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        soundfile.write(path, say("stop"), RATE)
    ids = [json.loads(line)["id"] for line in invoke_run(tone_model, *paths).stdout.splitlines()]
    assert ids == ["d1/x.wav", "d2/x.wav", "y", "d1/x.wav#2"]


def test_boost_takes_phrases_and_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "names.txt").write_text("\ufeffAda Lovelace\r\n\r\n Grace \r\n", "utf-8")
    (tmp_path / "makefile").write_text("all:")
    assert read_boost_phrases(["names.txt", "makefile", "node.js"]) == ["Ada Lovelace", "Grace", "makefile", "node.js"]
    with pytest.raises(entendre.InputError, match=r"missing\.txt"):
        read_boost_phrases(["missing.txt"])


def test_speech_that_runs_into_a_cut_is_rejected_and_the_rest_is_kept(tone_model, say, tmp_path):
    samples = np.concatenate([say(TIMER), np.zeros(3 * RATE), say(LIGHT)[:-3000]])
    soundfile.write(file := io.BytesIO(), np.pad(samples, (0, RATE)), RATE, format="WAV")
    (tmp_path / "cut.wav").write_bytes(file.getvalue()[: -2 * RATE])
    outcome = invoke_run(tone_model, tmp_path / "cut.wav")
    message = f"the file is truncated at {len(samples) / RATE:.2f} s"
    assert (outcome.exit_code, outcome.stderr) == (2, f"error: {tmp_path / 'cut.wav'}: {message}\n")
    (record,) = map(json.loads, outcome.stdout.splitlines())
    assert (record["slots"][0]["value"], record["additional_commands"]) == (5, [])
    first, second = entendre.load(tone_model).utterances(tmp_path / "cut.wav")
    assert (bool(first.intent), first.damage, second.intent, second.slots) == (True, (), None, ())
    assert second.rejection_reason.startswith(f"damaged audio: {message}")


@pytest.mark.parametrize("options", [[], ["--forced"]])
def test_align_processes_a_truncated_file_and_reports_the_cut(tone_base, say, tmp_path, options):
    text = f"{TIMER} and {LIGHT}"
    soundfile.write(file := io.BytesIO(), np.pad(say(text), (0, 2 * RATE)), RATE, format="WAV")
    (tmp_path / "a.wav").write_bytes(file.getvalue()[: -2 * RATE])
    (tmp_path / "a.txt").write_text(text)
    paths = tone_base, tmp_path / "a.wav", tmp_path / "a.txt", "-o", tmp_path / "a.jsonl"
    outcome = CliRunner().invoke(app, ["align", *map(str, paths), *options])
    assert (outcome.exit_code, "truncated at" in outcome.stderr) == (2, True)
    assert "kitchen light" in (tmp_path / "a.jsonl").read_text()


def test_corruption_between_commands_is_reported_and_costs_no_command(model, say):
    noise = np.random.default_rng(0).normal(0, 0.01, 4 * RATE)
    soundfile.write(file := io.BytesIO(), np.concatenate([say(TIMER), noise, say(LIGHT)]), RATE, format="FLAC")
    content = bytearray(file.getvalue())
    content[len(content) // 2 : len(content) // 2 + 1500] = bytes(1500)
    first, second = model.results(io.BytesIO(content))
    assert [(result.text, bool(result.intent)) for result in (first, second)] == [(TIMER, True), (LIGHT, True)]
    assert first.end < first.damage[0].start < first.damage[0].end < second.start
    assert second.words[0].start == pytest.approx(len(say(TIMER)) / RATE + 4.3, abs=0.05)
