import json
import logging
import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import entendre
from entendre.automaton import Automaton
from entendre.build import build
from entendre.convert.download import download
from entendre.distill.job import STUDENT, distill
from entendre.distill.report import compare
from entendre.distill.sentences import Writer, common_words
from entendre.distill.speech import Source, augmented, learnable, spoken
from entendre.distill.teacher import labelled, stated_labels
from entendre.errors import InputError
from entendre.nlu.calibration import load_default_calibration
from entendre.synthesis import espeak_voices
from entendre.text.tags import CLOSE, SemanticTag, format_tagged
from entendre.training.filtering import filter_rows
from entendre.training.self_training import read_raw

DOMAIN = """\
language: en
intents:
  Call: {data: [{sentences: ["call {name}"]}]}
  Note: {data: [{sentences: ["note {item}"]}]}
lists:
  name: {values: [%s]}
  item: {wildcard: true}
"""


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ENTENDRE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def teacher(model_of):
    return model_of(DOMAIN % "ada, bob, adam")


@pytest.fixture
def recordings(say, tmp_path):
    def manifest(*rows):
        for number, (text, _) in enumerate(rows):
            soundfile.write(tmp_path / f"{number}.wav", say(text) if text else np.zeros(8000), 16_000)
        lines = (json.dumps({"audio": f"{number}.wav", **labels}) for number, (_, labels) in enumerate(rows))
        (tmp_path / "raw.jsonl").write_text("\n".join(lines))
        return tmp_path / "raw.jsonl"

    return manifest


def changed(model, folder, **settings):
    shutil.copytree(model.directory, folder)
    (folder / "model.json").write_text(model.settings.model_copy(update=settings).model_dump_json())
    return folder


def test_every_value_is_said_and_wildcards_get_words(model_of):
    names = [first + second for first in ("ka", "lo", "mi", "nu", "pe") for second in ("ba", "do", "fi", "gu")]
    writer = Writer(Automaton.load(model_of(DOMAIN % ", ".join(names)).directory), ["call"], ["milk"], seed=0)
    words = {token for sentence in writer.commands(3, cover=True) for token in sentence if isinstance(token, str)}
    assert words == {"call", "note", "milk", *names}
    assert len(writer.commands(3)) == 3


def test_some_commands_gain_a_filler_where_the_domain_allows_one(teacher):
    writer = Writer(Automaton.load(teacher.directory), ["call"], ["milk"], seed=0)
    command = ["call", SemanticTag("open", "name"), "bob", CLOSE, SemanticTag("intent", "Call")]
    texts = [format_tagged(learnable(tokens)) for tokens in writer.with_fillers([command] * 1000)]
    assert texts.count("call <name bob >") == 800
    assert {"please call <name bob >", "call um <name bob >", "call <name bob thanks >"} < set(texts)


def test_a_near_miss_keeps_the_marks_and_changes_a_word_or_two():
    command = ["please", "call", SemanticTag("open", "name"), "bob", CLOSE, "now", SemanticTag("intent", "Call")]
    misses = Writer(None, ["call"], ["milk"], seed=0).near_misses([command] * 50, ["never"])
    changes = [[new for old, new in zip(command, miss, strict=True) if old != new] for miss in misses]
    assert {len(words) for words in changes} == {1, 2}
    assert {word for words in changes for word in words} == {"milk", "never"}
    assert all(miss[2::2] == command[2::2] for miss in misses)


def test_outside_words_are_in_the_script_of_the_domain():
    assert common_words(download(STUDENT), ["latte"])[:3] == ["the", "you", "and"]
    assert "что" in (russian := common_words(download(STUDENT), ["свет"])) and "the" not in russian


def test_the_teacher_tags_commands_keeps_outside_words_and_follows_stated_labels(model_of, recordings):
    teacher = model_of((DOMAIN % "ada, bob, adam").replace("{item}", "it"))  # no wildcard, which half fits anything
    adam = {"intent": "Call", "slots": {"name": "adam"}}
    raw = recordings(("call bob", {}), ("the zebra is hungry", {}), ("", {}), ("call ada", adam))
    command, outside, stated = labelled(teacher, read_raw([raw]), stated_labels([raw]))
    assert command.tokens == ("call", SemanticTag("open", "name"), "bob", CLOSE, SemanticTag("intent", "Call"))
    assert outside.tokens == ("the", "zebra", "is", "hungry")
    assert format_tagged(stated.tokens) == "call <name adam >"


def test_sources_get_their_shares_of_the_time(tmp_path):
    first, second = (spoken([[word]] * 5, "en", espeak_voices("en")) for word in ("hello", "goodbye"))
    copies = augmented([Source(first, 3), Source(second, 1), Source([], 9)], 100 / 3600, [], tmp_path, seed=0)
    seconds = [sum(len(c.samples()) for c in copies if c.words == [word]) / 16_000 for word in ("hello", "goodbye")]
    assert seconds[0] / seconds[1] == pytest.approx(3, rel=0.25) and 90 < sum(seconds) < 190  # margins are added


def test_a_copy_that_cannot_be_learned_is_not_blamed_on_its_recording(recordings, tmp_path, caplog):
    clips = read_raw([recordings(("call bob", {}))])
    copies = augmented([Source(clips, 1)], 10 / 3600, [], tmp_path, seed=0)
    assert filter_rows(copies, [copy is not copies[0] for copy in copies], "it is too fast") == copies[1:]
    assert "too fast" not in caplog.text


def test_agreement_counts_intents_and_slots(teacher, recordings):
    clips = read_raw([recordings(("call bob", {}), ("call ada", {}), ("the zebra is hungry", {}), ("note tea", {}))])
    comparison = compare(teacher, teacher.customised(lists={"name": ["bob"]}), clips, synthetic=False)
    assert comparison.agreed == [True, False, True, True] and comparison.clearly_worse
    assert "75.0%" in comparison.summary() and "synthetic" in replace(comparison, synthetic=True).summary()


def test_a_student_that_learned_too_little_is_a_whole_model_and_is_called_worse(teacher, recordings, tmp_path, caplog):
    folder = changed(teacher, tmp_path / "large", language="mdw")
    raw = recordings(*[(f"call {name}", {}) for name in ("ada", "bob")] * 10)
    with caplog.at_level(logging.WARNING):
        comparison = distill(folder, tmp_path / "small", [raw], base="deepspeech2-small", hours=0.001)
    assert "clearly worse than its teacher" in caplog.text
    assert len(comparison.agreed) == 3 and not comparison.synthetic
    student = entendre.load(tmp_path / "small")
    assert student.parse("call bob").intent == "Call" and SemanticTag("open", "name") in student.acoustic.units.tags
    assert student.settings.calibration == load_default_calibration("distilled")
    assert not [*(tmp_path / "cache").rglob("*.npy"), *(tmp_path / "cache").rglob("*.wav")]


def test_a_calibration_stays_with_its_acoustic_model(teacher, demo_folder, tmp_path):
    base = changed(teacher, tmp_path / "small", calibration={"mismatch": -9.0})
    build(demo_folder / "home.yaml", tmp_path / "rebuilt", str(base))
    assert entendre.load(tmp_path / "rebuilt").pipeline.verifier.calibration == {"mismatch": -9.0}


def test_refusals(teacher, tone_base, recordings, tmp_path):
    voiceless, small = changed(teacher, tmp_path / "large", language="mdw"), tmp_path / "small"
    soundfile.write(silence := tmp_path / "silence.wav", np.zeros(800), 16_000)
    for message, arguments, options in [
        ("no synthetic voice speaks 'mdw' and there are no recordings", (voiceless, small), {}),
        ("20 recordings or more", (voiceless, small, [recordings(("call bob", {}))]), {}),
        ("no closed domain", (tone_base, small), {}),
        ("is also an input", (teacher.directory, teacher.directory), {}),
        ("is silent", (teacher.directory, small, [], [silence]), {}),
        ("--hours must be", (teacher.directory, small), {"hours": float("nan")}),
    ]:
        with pytest.raises(InputError, match=message):
            distill(*arguments, **options)
    assert not small.exists()
