"""Scoring hypotheses that are segmented differently from their references."""

import json
import re

import pytest
from typer.testing import CliRunner

from entendre.cli.main import app
from entendre.corpus import Row
from entendre.errors import InputError
from entendre.records import Result, Slot, Word
from entendre.scoring import Conventions, compare, score

TURNS = [("ann", 0, 3, "good morning madam"), ("bob", 3, 6, "two tickets please"), ("ann", 10, 12, "right away")]
TIMED_WORDS = [("good", 0), ("morning", 1), ("adam", 2), ("two", 3), ("tickets", 4), ("please", 5)]
TIMED_WORDS += [("right", 10), ("away", 11)]


def format_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def build_result(number, timed_words, **fields):
    words = tuple(Word(text, start, start + 0.8) for text, start in timed_words)
    text = " ".join(word.text for word in words)
    return Result(f"call-{number:04}", text, words=words, start=words[0].start, end=words[-1].end, **fields)


def format_turns(build_id):
    rows = ({"speaker": speaker, "start": start, "end": end, "text": text} for speaker, start, end, text in TURNS)
    return format_lines({"audio": "audio/call.wav", **build_id(index), **row} for index, row in enumerate(rows, 1))


REFERENCES = {
    "own-ids.jsonl": format_turns(lambda index: {"id": f"turn{index}"}),
    "default-ids.jsonl": format_turns(lambda index: {}),
    "colliding-ids.jsonl": format_turns(lambda index: {"id": f"call-{index:04}"}),
    "turns.stm": "".join(f"call A {speaker} {start} {end} {text}\n" for speaker, start, end, text in TURNS),
    "whole.jsonl": format_lines([{"audio": "call.wav", "text": " ".join(turn[3] for turn in TURNS)}]),
    "transcript.txt": "".join(f"{turn[3]}\n" for turn in TURNS),
}
HYPOTHESES = {
    "run.jsonl": format_lines([build_result(1, TIMED_WORDS[:4]).to_dict(), build_result(2, TIMED_WORDS[4:]).to_dict()]),
    "clip.jsonl": format_lines([build_result(1, TIMED_WORDS).to_dict() | {"id": "call", "start": None, "end": None}]),
    "words.ctm": ";; comment\n" + "".join(f"call 1 {start} 0.8 {text} 0.9\n" for text, start in TIMED_WORDS),
    "call.srt": "1\n00:00 --> 00:04\nGood morning, Adam. Two\n\n2\n00:04 --> 00:12\ntickets please right away\n",
}


@pytest.fixture
def run_score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_score(files, *options):
        for name, content in files.items():
            (tmp_path / name).write_text(content)
        output = CliRunner().invoke(app, ["score", *list(files)[:2], *options], catch_exceptions=False).stdout
        return json.loads(output) if "--json" in options else output

    return run_score


@pytest.mark.parametrize("reference", REFERENCES)
@pytest.mark.parametrize("hypothesis", HYPOTHESES)
def test_segmentation_does_not_change_the_word_error(run_score, reference, hypothesis):
    scores = run_score({reference: REFERENCES[reference], hypothesis: HYPOTHESES[hypothesis]}, "--json")
    assert (scores["word_error_rate"], scores["missing"], scores["unexpected"]) == (1 / 8, [], [])


def test_channels_unscored_segments_and_groups(run_score):
    stm = "call A ann 0 2 yes\ncall B bob 0 2 no way\ncall A x 5 9 IGNORE_TIME_SEGMENT_IN_SCORING\n"
    ctm = "call 2 0.5 0.2 no\ncall 1 0.6 0.2 yes\ncall 2 0.9 0.2 day\ncall 1 6 1 music\ncall 2 6 1 extra\n"
    files = {"a.stm": stm, "a.ctm": ctm}
    scores = run_score(files, "--json", "--by-speaker", "--by-channel")
    assert {name: group["word_error_rate"] for name, group in scores["speakers"].items()} == {"ann": 0, "bob": 1}
    assert (scores["utterances"], scores["channels"]["B"]["word_error_rate"]) == (2, 1)
    assert run_score(files, "--json", "--ignore-gaps")["word_error_rate"] == 1 / 3
    assert re.search(r"bob +1 +100\.00", run_score(files, "--by-speaker"))


def test_slots_and_intents_follow_their_words():
    references = [
        Row(id="a", audio="call.wav", start=0, end=3, text="good morning adam"),
        Row(id="b", audio="call.wav", start=3, end=6, text="<count two > tickets please", intent="buy"),
    ]
    hypothesis = build_result(1, TIMED_WORDS[:6], intent="buy", slots=(Slot("count", 2, "two", 3, 3.8),))
    scores = score(references, [hypothesis])
    assert (scores.get("concept_value_error_rate"), scores.get("intent_accuracy")) == (0, 1)


def test_additional_commands_are_scored(run_score):
    result = build_result(1, [("lights", 0), ("thanks", 5)], additional_commands=(build_result(2, [("fan", 2)]),))
    reference = {"id": result.id, "text": "lights fan thanks"}
    assert score([Row(**reference)], [result]).get("word_error_rate") == 0
    files = {"ref.jsonl": format_lines([reference]), "hyp.jsonl": format_lines([result.to_dict()])}
    assert run_score(files, "--json")["word_error_rate"] == 0


def test_blank_line_is_an_empty_hypothesis(run_score):
    assert run_score({"ref.txt": "a b\nc\nd\n", "hyp.txt": "a b\n\nd\n"}, "--json")["word_error_rate"] == 1 / 4
    with pytest.raises(InputError, match="2 lines for 3 references"):
        run_score({"ref.txt": "a b\nc\nd\n", "hyp.txt": "a b\nd\n"})


def test_fillers_are_ignored_on_both_sides():
    rows = [Row(id="1", text="Umm, the uh door")], [Row(id="1", text="the door er")]
    assert score(*rows, Conventions(ignore_fillers=True)).get("word_error_rate") == 0
    assert score(*rows).get("word_error_rate") == 3 / 4


def test_systems_with_and_without_values_are_compared_by_one_rule(run_score, caplog):
    row = {"id": "1", "text": "<n deux nuits >", "slots": [{"name": "n", "value": 2}]}
    files = {
        "ref.jsonl": format_lines([row]),
        "valued.jsonl": format_lines([row | {"text": "<n deux >"}]),
        "tagged.jsonl": format_lines([{"id": "1", "text": "<n deux >"}]),
    }
    scores = run_score(files, "--json", "--convention", "media-espnet", "--against", "tagged.jsonl")
    difference = scores["comparison"]["concept_value_error_rate"]
    assert (difference["first"], difference["second"]) == (1, 1)
    assert "only one system states slot values" in caplog.text


@pytest.mark.parametrize(("count", "expected"), [(1, 1), (3, 0.25), (6, 1 / 32)])
def test_p_value_is_that_of_the_sign_test_on_few_utterances(count, expected):
    right, wrong = ([Row(id=str(index), text=text) for index in range(count)] for text in "ab")
    difference = compare(score(right, wrong), score(right, right))["word_error_rate"]
    assert difference.p_value == expected
    assert (difference.interval[1] == 0) == (expected > 0.05)
