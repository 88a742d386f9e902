"""What is found in the data before training starts."""

import pytest
import soundfile

from entendre.corpus import Row
from entendre.errors import InputError
from entendre.text.tags import CLOSE, SemanticTag
from entendre.training.data import alphabet, prepare, read_checked, to_examples
from entendre.training.labels import Labeller
from entendre.training.options import TrainOptions, validated
from entendre.training.train import Sources, train


def test_every_fault_is_named_by_file_and_line_and_nothing_is_written(tone_rows, write_rows, tmp_path):
    rows = [tone_rows[0], tone_rows[1] | {"text": "ha <name aho"}, {"audio": "gone.wav", "text": "ha"}]
    sources = Sources([write_rows(tmp_path / "train.jsonl", rows)], [write_rows(tmp_path / "dev.jsonl", rows[:1])])
    with pytest.raises(InputError) as error:
        train(sources, tmp_path / "model", TrainOptions(language="xx"))
    error.match(r"train.jsonl:2: unbalanced tags")
    error.match(r"train.jsonl:3: .*gone.wav")
    error.match(r"dev.jsonl:1: .*also in .*train.jsonl:1")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dev.jsonl", "train.jsonl"]


def test_labels_without_text_ask_for_a_domain(tone_rows, write_rows, tmp_path):
    manifest = write_rows(tmp_path / "train.jsonl", [{"audio": tone_rows[0]["audio"], "slots": {"name": "aho"}}])
    with pytest.raises(InputError, match=r"train.jsonl:1: .*--domain"):
        read_checked({"train": [manifest]})


def test_the_dev_split_keeps_speakers_apart_and_unseen_letters_are_said(tone_rows, caplog):
    rows = [
        Row(audio=row["audio"], text=f"ha {'αβγδεζηθικ'[n % 10]}", speaker=str(n % 10))
        for n, row in enumerate(tone_rows)
    ]
    data = prepare(rows, [], "xx")
    assert len(data.dev) == 3
    assert {example.speaker for example in data.dev}.isdisjoint(example.speaker for example in data.train)
    assert f"{data.dev[0].words[1]!r} (U+03" in caplog.text


def test_any_script_is_decomposed_with_its_tones():
    [example] = to_examples([Row(audio="a.wav", text="Mbá, 한 * ώ")], "mdw")
    assert example.tokens == ("mbá", "한", "ώ")
    assert set(alphabet([example])) == set("mba\u0301\u1112\u1161\u11abω")


def test_slots_beside_an_untagged_text_become_tags():
    row = Row(
        audio="a.wav",
        text="Milk, with 2 milk coffees",
        intent="order",
        slots={"add": "milk", "count": 2, "drink": "milk coffees"},
    )
    assert to_examples([row], "en")[0].tokens == (
        *(SemanticTag("open", "add"), "milk", CLOSE, "with", SemanticTag("open", "count"), "two", CLOSE),
        *(SemanticTag("open", "drink"), "milk", "coffees", CLOSE, SemanticTag("intent", "order")),
    )


def test_labels_choose_the_transcript_and_impossible_labels_are_named(say, tone_base, tmp_path, caplog):
    domain = tmp_path / "domain.yaml"
    domain.write_text(
        "language: en\nintents:\n  Go:\n    data:\n      - sentences: ['(go|run) to {city}', '(go|run) to {person}']\n"
        "lists:\n  city: {values: [paris, rome]}\n  person: {values: [{in: paris, out: Hilton}]}\n"
    )
    soundfile.write(audio := tmp_path / "a.wav", say("run to paris"), 16_000)
    labels = [{"city": "paris"}, {"person": "Hilton"}, {"city": "oslo"}]
    rows = [
        Row(audio=audio, intent="Go", slots=slots, source_location=f"rows:{line}")
        for line, slots in enumerate(labels, 1)
    ]
    written = Labeller(domain, "en", str(tone_base)).transcribed(rows)
    assert [row.text for row in written] == ["run to <city paris >", "run to <person paris >"]
    assert "left out 1 of 3" in caplog.text
    assert "rows:3" in caplog.text


def test_options_that_would_be_ignored_or_are_out_of_range_are_refused():
    with pytest.raises(InputError, match="--lexicon applies only to --acoustic hmm"):
        TrainOptions(language="en", lexicon="words.dic").check()
    with pytest.raises(InputError, match=r"--learning-rate: .*greater than 0"):
        validated(TrainOptions, {"language": "en", "learning_rate": -1})
