import json
import random
import re
import shutil
import subprocess

import jiwer
import numpy as np
import pytest
from typer.testing import CliRunner

from entendre.cli.main import app
from entendre.corpus import Row
from entendre.errors import InputError
from entendre.records import Result, Slot
from entendre.scoring import CONVENTIONS, Conventions, bootstrap, compare, error_rate, score


def rows(*items):
    return [Row(id=str(n), **({"text": item} if isinstance(item, str) else item)) for n, item in enumerate(items)]


@pytest.fixture(scope="module")
def noisy():
    rng = random.Random(0)
    words = [f"w{n}" for n in range(200)]
    references = [rng.choices(words, k=rng.randint(3, 12)) for _ in range(200)]
    slips = [lambda word: [word], lambda _: [], lambda _: ["x"], lambda word: [word, "y"]]
    hypotheses = [[out for word in line for out in rng.choices(slips, [30, 1, 2, 1])[0](word)] for line in references]
    return [" ".join(line) for line in references], [" ".join(line) for line in hypotheses]


def test_word_and_character_error_equal_jiwers(noisy):
    scores, theirs = score(rows(*noisy[0]), rows(*noisy[1])), jiwer.process_words(*noisy)
    edits = scores.measures["word_error_rate"].edits
    assert list(edits.values())[:3] == [theirs.substitutions, theirs.insertions, theirs.deletions]
    assert scores.get("word_error_rate") == pytest.approx(theirs.wer)
    assert scores.get("character_error_rate_with_spaces") == pytest.approx(jiwer.cer(*noisy))
    joined = [[line.replace(" ", "") for line in side] for side in noisy]
    assert scores.get("character_error_rate") == error_rate(*joined) == pytest.approx(jiwer.cer(*joined))


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs sctk")
def test_word_error_equals_sclites(noisy, tmp_path):
    for name, side in zip(("ref", "hyp"), noisy, strict=True):
        (tmp_path / name).write_text("".join(f"{line} (s_{n})\n" for n, line in enumerate(side)))
    command = ["sctk", "sclite", "-r", "ref", "-h", "hyp", "-i", "spu_id", "-o", "dtl", "stdout"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    errors, total = (int(re.search(rf"{name}.*\(\s*(\d+)\)", report)[1]) for name in ("Total Error", r"Ref\. words"))
    assert score(rows(*noisy[0]), rows(*noisy[1])).get("word_error_rate") == errors / total


def test_concepts_by_hand():
    references = rows("<pers César > est mort <time hier >", "euh oui", "<loc à Paris >")
    hypotheses = rows("<pers cesar est mort <time hier", "euh <reponse oui > >", "à paris")
    scores = score(references, hypotheses[::-1]).to_dict()
    assert (scores["word_error_rate"], scores["concept_error_rate"], scores["concept_value_error_rate"]) == (
        1 / 8,
        2 / 3,
        1,
    )
    assert list(scores["edits"]["concept_value_error_rate"].values()) == [1, 1, 1, 3]
    assert scores["slot_f1"] == 1 / 3
    assert scores["concepts"]["pers"] == {"expected": 1, "found": 1, "right_name": 1, "right_value": 0, "f1": 0}
    assert score(references, hypotheses, CONVENTIONS["media-espnet"]).get("concept_error_rate") == 1 / 3


def test_tags_have_an_order_and_an_object_has_none():
    hypotheses = [Result("0", slots=(Slot("b", "y", "y"), Slot("a", "x", "x")))]
    assert score(rows("<a x > <b y >"), hypotheses).get("concept_error_rate") == 1
    assert score(rows({"slots": {"a": "x", "b": "y"}}), hypotheses).get("concept_value_error_rate") == 0


def test_surface_values_by_default_and_normalised_ones_on_request():
    references = rows({"text": "<n deux nuits >", "slots": [{"name": "n", "value": "2"}]})
    hypotheses = [Result("0", "deux", slots=(Slot("n", 2, "deux"),))]
    assert score(references, hypotheses).get("concept_value_error_rate") == 1
    assert score(references, hypotheses).get("command_accuracy") == 1
    assert score(references, hypotheses, Conventions(normalised_values=True)).get("concept_value_error_rate") == 0


@pytest.mark.parametrize(
    ("label", "value", "equal"),
    [
        *[(12, "12", True), ("12.50", 12.5, True), (10, 10.0, True), ("Café", "café", True), (True, "true", True)],
        *[("007", 7, False), (-5, 5, False), ("C++", "C#", False), ("1,000", 1, False), (100, 1, False)],
    ],
)
def test_values_compare_sensibly(label, value, equal):
    scores = score(rows({"slots": {"n": label}}), [Result("0", slots=(Slot("n", value, "words"),))])
    assert scores.get("command_accuracy") == equal


def test_commands_forgive_no_extra_slot_and_no_missing_hypothesis():
    order, outside = {"intent": "order", "slots": {"size": "small"}}, {"intent": None}
    extra = {"intent": "order", "slots": {"size": "small", "milk": "soy"}}
    hypotheses = [*rows(order, extra, outside, order), Row(id="stray")]
    scores = score(rows(order, order, outside, outside, outside), hypotheses)
    assert (scores.get("command_accuracy"), scores.get("intent_accuracy")) == (2 / 5, 3 / 5)
    assert (scores.missing, scores.unexpected) == (["4"], ["stray"])
    assert [worst.reference.id for worst in scores.worst] == ["3", "1", "4"]
    assert scores.to_dict()["word_error_rate"] is None


def test_plain_transcripts_give_no_concept_metrics():
    scores = score(rows("Hello, world!"), [Result("0", "hello world", "greet", slots=(Slot("who", "world"),))])
    assert {name: measure.value for name, measure in scores.measures.items()} == dict.fromkeys(
        ["word_error_rate", "character_error_rate", "character_error_rate_with_spaces"], 0
    )


def test_digits_are_read_out_in_a_language_and_exact_counts_case():
    pair = rows("à 80 pourcent"), rows("À quatre-vingts pourcent")
    rates = [
        score(*pair, way).get("word_error_rate") for way in (Conventions("fr"), Conventions(), Conventions(exact=True))
    ]
    assert rates == [0, 1 / 3, 2 / 3]


def test_error_with_and_without_tone_marks():
    pair = rows("ngá itsώ mãa"), rows("nga ítsω maa")
    scores = score(*pair)
    assert (scores.get("character_error_rate"), scores.get("character_error_rate_without_tones")) == (4 / 10, 1 / 10)
    assert score(*pair, Conventions("fr")).get("word_error_rate_without_tones") is None
    assert (
        score(rows("ma1 ma3"), rows("ma2 ma"), Conventions(tone_marks="123")).get("word_error_rate_without_tones") == 0
    )


def test_slu_f1_adds_word_and_character_counts():
    references = rows({"slots": {"time": "ten am", "date": "today"}}, {"slots": {"time": "noon"}})
    scores = score(references, rows({"slots": {"time": "ten pm"}}), CONVENTIONS["slurp"])
    right, spurious, missed = 2, 1 / 2 + 1 / 6, 1 / 2 + 1 / 6 + 2
    assert scores.get("slu_f1") == pytest.approx(2 * right / (2 * right + spurious + missed))


@pytest.mark.parametrize(
    ("references", "hypotheses", "message"),
    [
        (rows("a") * 2, rows("a"), "'0' appears twice"),
        (rows("a"), rows("a") * 2, "'0' appears twice"),
        (rows({"text": "<a b", "source_location": "r.jsonl:3"}), rows("b"), "r.jsonl:3: unbalanced"),
        (rows({}), rows("a"), "nothing to score"),
        ([], [], "nothing to score"),
    ],
)
def test_refusals(references, hypotheses, message):
    with pytest.raises(InputError, match=message):
        score(references, hypotheses)


def test_intervals_match_theory():
    margin = 1.96 * (0.2 * 0.8 / 1000) ** 0.5
    assert bootstrap(np.arange(1000) < 200, np.ones(1000)) == pytest.approx((0.2 - margin, 0.2 + margin), abs=0.003)
    perfect = rows(*[{"intent": "a"}] * 10)
    assert score(perfect, perfect).measures["intent_accuracy"].interval == pytest.approx((0.7225, 1), abs=1e-4)


def test_a_large_corpus_gets_the_interval_that_resampling_it_would_give():
    rng = np.random.default_rng(0)
    wholes = rng.integers(1, 80, 3000)
    parts = rng.binomial(wholes, rng.beta(1, 5, 3000))
    ratios = [parts[drawn].sum() / wholes[drawn].sum() for drawn in rng.integers(3000, size=(2000, 3000))]
    assert bootstrap(parts, wholes) == pytest.approx(np.percentile(ratios, [2.5, 97.5]), abs=6e-4)


def test_a_paired_comparison_sees_a_gain_that_separate_intervals_hide():
    references = rows(*["a b c d e f g h"] * 100)
    first = score(references, rows(*["a b c d e f g h", "x"] * 50))
    second = score(references, rows(*["a b c d e f g h", "a"] * 10, *["a b c d e f g h", "x"] * 40))
    assert second.measures["word_error_rate"].interval[1] > first.get("word_error_rate")
    gap = compare(first, second)["word_error_rate"]
    assert gap.interval[0] < -10 / 800 < gap.interval[1] < 0
    assert gap.p_value < 0.01
    assert compare(first, first)["word_error_rate"].p_value == 1


def test_the_command_scores_runs_output(tmp_path):
    reference, hypothesis, details = (tmp_path / f"{name}.jsonl" for name in ("ref", "hyp", "details"))
    reference.write_text('{"audio": "absent/order.wav", "text": "a <size[b] big > one", "intent": "order"}')
    hypothesis.write_text(
        json.dumps(Result("order", "big one", "order", slots=(Slot("size[b]", "L", "big"),)).to_dict())
    )

    def run(*options):
        return (
            CliRunner()
            .invoke(app, list(map(str, ["score", reference, hypothesis, *options])), catch_exceptions=False)
            .stdout
        )

    scores = json.loads(run("--json", "--details", details, "--against", reference))
    assert (scores["word_error_rate"], scores["concept_value_error_rate"], scores["command_accuracy"]) == (1 / 3, 0, 1)
    assert scores["comparison"]["word_error_rate"]["first"] == 0
    assert json.loads(details.read_text())["word_errors"] == 1
    assert re.search(r"word error +33\.33.*size\[b\] +1 +1", run("--by-concept"), re.DOTALL)
    with pytest.raises(InputError, match="also an input"):
        run("--details", hypothesis)
