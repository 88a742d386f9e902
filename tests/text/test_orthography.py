import json
import pickle

import pytest
from typer.testing import CliRunner

from entendre.cli.main import app
from entendre.corpus import Row
from entendre.corpus.alphabet import infer_language
from entendre.corpus.check import check_splits
from entendre.errors import InputError
from entendre.scoring import Conventions, score
from entendre.text.alphabet_file import read_alphabet
from entendre.text.normalise import normalise_text, readings
from entendre.text.orthography import Orthography
from entendre.training.data import prepare

FIELD_TEXTS = ["ku:la ne=ti !uma", "so? pa t<in>awa", "maSo maso 'ana", "ne' i ba~ba `a", "ŋá:la ≠o"]


def build_rows(texts):
    return [Row(id=str(index), text=text, audio="a.wav", end=5) for index, text in enumerate(texts)]


def normalise_corpus(texts, code, declared=None):
    language, _ = infer_language(build_rows(texts), code, declared)
    return [" ".join(normalise_text(text, language)) for text in texts]


@pytest.mark.parametrize("code", ["qaa", ""])
def test_letters_inside_words_are_kept(code):
    assert normalise_corpus(FIELD_TEXTS, code) == FIELD_TEXTS
    assert normalise_corpus(["Ku:la ne=ti, maSo.", "«Pa ta?» Ne!"], code) == ["ku:la ne=ti maSo", "pa ta ne"]


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        (
            "",
            "what is it? call McNeil on my iPhone and/or Will, he will",
            "what is it call mcneil on my iphone and or will he will",
        ),
        ("", "call John now", "call john now"),
        ("", "ready?", "ready"),
        ("en", "R&B at 5%: 'loud'", "r and b at five percent loud"),
        ("qaa", "MA NA", "ma na"),
    ],
)
def test_conventional_text_loses_case_and_punctuation(code, text, expected):
    assert normalise_corpus([text], code) == [expected]


def test_tone_digits_are_not_read_as_numbers():
    assert normalise_corpus(["ni3 hao3 ma5"] * 7, "zh")[0] == "ni3 hao3 ma5"


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("ku:la", "ku la"),
        ("ne=ti", "ne ti"),
        ("!uma", "uma"),
        ("so? pa", "so pa"),
        ("t<in>awa", "t in awa"),
        ("aSo", "aso"),
    ],
)
def test_score_counts_what_training_keeps(reference, hypothesis):
    references = build_rows([reference])
    assert " ".join(prepare(references, [], "qaa").train[0].words) == reference
    for conventions in (Conventions(), Conventions("qaa")):
        assert score(references, build_rows([hypothesis]), conventions).get("character_error_rate") > 0
        assert score(references, references, conventions).get("word_error_rate") == 0


def test_annotations_are_neither_words_nor_concepts():
    texts = ["ma [laughs] na", "ma <long pause> na xxx", "<...> ma < tousse > na", "<noise> ma ((door slams)) na."]
    texts.append("ma <laughing loudly > na")
    rows = build_rows(texts)
    assert check_splits({"train": rows}, opens_audio=False).problems == []
    assert {example.tokens for example in prepare(rows, [], "qaa").train} == {("ma", "na")}
    assert score(rows, build_rows(["ma na"] * 5)).get("word_error_rate") == 0


def test_rare_tags_in_a_new_language_are_annotations_unless_declared():
    texts = ["ma <French bonjour > na", *["ma na"] * 9]
    assert prepare(build_rows(texts), [], "qaa").train[0].tokens == ("ma", "na")
    language, rows = infer_language(build_rows(texts), "qaa", Orthography(concept_names=("French",)))
    assert prepare(list(rows), [], language).train[0].words == ["ma", "bonjour", "na"]


def test_concept_that_only_the_hypothesis_has_is_an_insertion():
    references, hypotheses = build_rows(["<a> x > y", "<a x <sigh> z >"]), build_rows(["<a> x > <b> y >", "<a x z >"])
    scores = score(references, hypotheses)
    assert (scores.get("concept_value_error_rate"), scores.get("word_error_rate")) == (1 / 2, 0)


def test_mistyped_concept_is_not_taken_for_an_annotation():
    rows = build_rows(["to <city Oslo >", "to <city Bergen>"])
    assert "unbalanced" in check_splits({"train": rows}, opens_audio=False).problems[0]


def test_alphabet_file_overrides_inference(tmp_path):
    path = tmp_path / "alphabet.txt"
    path.write_text("# practical spelling\nletters: a, m, n, N, ?, ◌́\ndigraphs: ng\nIgnore: euh * (...)\n")
    orthography = read_alphabet(path)
    assert normalise_corpus(["Na?", "m*á=na euh (aside) Ma!"], "qaa", orthography) == ["Na?", "má na ma"]
    assert orthography.split_phones("ngá?") == ("ng", "á", "?")
    language = pickle.loads(pickle.dumps(infer_language([], "qaa", orthography)[0]))
    assert (readings("Na?", language), readings("Na?", "qaa")) == ((("Na?",),), (("na",),))
    path.write_text("letter: a\n")
    with pytest.raises(InputError, match=r"alphabet.txt:1: .*did you mean 'letters'"):
        read_alphabet(path)


def test_data_check_shows_the_alphabet_and_its_rare_characters(tmp_path):
    corpus, alphabet = tmp_path / "corpus.jsonl", tmp_path / "alphabet.txt"
    corpus.write_text("".join(json.dumps({"text": text}) + "\n" for text in [*["nga:ma [cough]."] * 20, "mɑ"]))
    alphabet.write_text("letters: a a: m ng")

    def run_check(*options):
        return CliRunner().invoke(app, ["data", "check", str(corpus), "--no-audio", *options]).stdout

    output = run_check()
    assert "alphabet (6): : a g m n ɑ" in output
    assert f"rare characters (1): ɑ (U+0251) x1 at {corpus}:21" in output
    assert "annotations, not learned (1): [cough]" in output
    output = run_check("--alphabet", str(alphabet))
    assert "alphabet (5): a a: m ng ɑ" in output
    assert f"{corpus}:21: the alphabet file does not list ɑ" in output
