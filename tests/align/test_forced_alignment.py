import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pympi
import pytest
import soundfile
from praatio.textgrid import openTextgrid
from typer.testing import CliRunner

import entendre
from entendre.align import force_align
from entendre.align.boundaries import BoundaryConfig, Spike, locate_letters
from entendre.align.script import split_words
from entendre.cli.main import app
from entendre.errors import InputError

FIXTURES = Path(__file__).parents[1] / "fixtures/format-1"
SENTENCES = ["the ferry leaves at dawn", "gulls follow us for an hour"]
LETTER_S, MARGIN_S = 0.08, 0.3


def run_align(*arguments):
    assert CliRunner().invoke(app, ["align", *map(str, arguments)], catch_exceptions=False).exit_code == 0


def read_tier(path, name):
    return openTextgrid(str(path), includeEmptyIntervals=False).getTier(name).entries


@pytest.fixture
def write_recording(tmp_path, say):
    def write(sentences, seconds_each=4):
        clips = [np.pad(clip, (0, seconds_each * 16_000 - len(clip))) for clip in map(say, sentences)]
        soundfile.write(tmp_path / "talk.wav", np.concatenate(clips), 16_000)
        return tmp_path / "talk.wav"

    return write


@pytest.mark.parametrize("seconds_each", [4, 25])
def test_every_word_and_letter_is_placed(tone_base, write_recording, tmp_path, seconds_each):
    audio = write_recording(SENTENCES, seconds_each)
    (tmp_path / "text.txt").write_text(text := "The ferry leaves at dawn.\n서울 follow us for an hour, unsaid")
    run_align(tone_base, audio, tmp_path / "text.txt", "--forced", "-o", output := tmp_path / "out.TextGrid")
    words = read_tier(output, "words")
    assert [word.label for word in words] == text.split()
    assert words[1].start == pytest.approx(MARGIN_S + 4 * LETTER_S, abs=0.12)
    assert words[7].start == pytest.approx(seconds_each + MARGIN_S + 13 * LETTER_S, abs=0.12)
    assert [phone.label for phone in read_tier(output, "phones") if words[1].start <= phone.start < words[1].end] == [
        *"ferry"
    ]
    assert not (tmp_path / "out.unmatched.json").exists()


def test_boundaries_move_from_late_spikes_to_the_sounds():
    """A vowel from 0.3 to 0.5 s, frication until 0.65 s, a pause, and a vowel from 0.9 to 1.2 s."""
    rng, time = np.random.default_rng(0), np.arange(24_000) / 16_000
    vowel = sum(np.sin(2 * np.pi * 150 * harmonic * time) / harmonic for harmonic in range(1, 40))
    frication = np.diff(rng.normal(size=24_002), 2) * 0.05
    samples = rng.normal(0, 1e-4, 24_000) + frication * ((time >= 0.5) & (time < 0.65))
    samples += 0.2 * vowel * (((time >= 0.3) & (time < 0.5)) | ((time >= 0.9) & (time < 1.2)))
    words = [[Spike(["a"], 0.42, 0.44), Spike(["s"], 0.56, 0.58)], [Spike(["o"], 1.04, 1.06)]]
    spans = locate_letters(samples, words, "xx", BoundaryConfig())
    np.testing.assert_allclose([*spans[0], *spans[1]], [(0.3, 0.5), (0.5, 0.65), (0.9, 1.2)], atol=0.021)


@pytest.mark.parametrize("name", ["hmm", "transducer", "trained"])
@pytest.mark.parametrize("word_count", [2, 300])
def test_any_model_places_any_text_in_order(name, word_count):
    script = split_words("[cough] " + "go " * word_count, 1)
    words = force_align(entendre.load(FIXTURES / name), FIXTURES / "clip.flac", script)
    assert [word.text for word in words] == [word.text for word in script]
    assert all(0 <= first.start < first.end <= second.start < second.end for first, second in pairwise(words))
    assert words[-1].end <= soundfile.info(FIXTURES / "clip.flac").duration + 1e-3


def test_each_speakers_tier_is_aligned_inside_its_intervals(tone_base, write_recording, tmp_path):
    audio, document = write_recording(SENTENCES), pympi.Eaf()
    for index, (participant, sentence) in enumerate(zip(("Ama", "Bo"), SENTENCES, strict=True)):
        document.add_tier(f"tx@{participant}", part=participant)
        document.add_annotation(f"tx@{participant}", 4000 * index, 4000 * index + 3000, sentence)
    document.to_file(source := tmp_path / "talk.eaf")
    run_align(tone_base, audio, source, "--forced", "-o", tmp_path / "out.eaf")
    run_align(tone_base, audio, source, "--forced", "--tier", "tx@Bo", "-o", tmp_path / "out.TextGrid")
    run_align(tone_base, audio, source, "-o", tmp_path / "loose.jsonl")
    aligned = pympi.Eaf(tmp_path / "out.eaf")
    assert [text for *_, text in sorted(aligned.get_annotation_data_for_tier("words@Bo"))] == SENTENCES[1].split()
    assert aligned.tiers["phones@Ama"][2]["PARTICIPANT"] == "Ama"
    assert read_tier(tmp_path / "out.TextGrid", "words")[0].start == pytest.approx(4 + MARGIN_S, abs=0.1)
    assert read_tier(tmp_path / "out.TextGrid", "tx@Ama")[0].label == SENTENCES[0]
    assert [json.loads(line)["text"] for line in (tmp_path / "loose.jsonl").read_text().splitlines()] == SENTENCES


@pytest.mark.parametrize(
    ("suffix", "start"),
    [("TextGrid", "File type"), ("eaf", "<?xml"), ("csv", "id,audio"), ("srt", "1\n00:00"), ("ctm", "talk 1 0.")],
)
@pytest.mark.parametrize("options", [[], ["--forced"]])
def test_the_extension_selects_the_format(tone_base, write_recording, tmp_path, suffix, start, options):
    (tmp_path / "text.txt").write_text(SENTENCES[0])
    run_align(
        tone_base, write_recording(SENTENCES[:1]), tmp_path / "text.txt", *options, "-o", tmp_path / f"out.{suffix}"
    )
    content = (tmp_path / f"out.{suffix}").read_text("utf-8-sig")
    assert content.startswith(start)
    assert "ferry" in content


@pytest.mark.parametrize(
    ("spoken", "text"),
    [
        ("we paid forty three thousand dollars", "we paid $43,000"),
        ("it is five dollars", "it is $ 5"),
        ("abcdefgh", "\n".join("abcdefgh")),
    ],
)
def test_loose_alignment_covers_amounts_and_single_letters(tone_base, write_recording, tmp_path, spoken, text):
    (tmp_path / "text.txt").write_text(text)
    run_align(tone_base, write_recording([spoken]), tmp_path / "text.txt", "-o", tmp_path / "out.jsonl")
    row = json.loads((tmp_path / "out.jsonl").read_text())
    assert row["text"].split() == text.split()
    assert row["words"][-1]["end"] >= MARGIN_S + (len(spoken) - 1) * LETTER_S


def test_a_manifest_is_not_taken_for_the_transcript(tone_base, write_recording, tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"text": "the ferry"}')
    with pytest.raises(InputError, match="is a corpus file"):
        run_align(
            tone_base, write_recording(SENTENCES), tmp_path / "rows.jsonl", "--forced", "-o", tmp_path / "out.eaf"
        )
