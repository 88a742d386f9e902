"""ARPA files from other tools, and the compact form."""

import math
import random
import re

import numba
import pytest

from entendre.errors import InputError
from entendre.lm import estimate, load_lm
from entendre.lm.query import NO_TABLES

# Unsorted, and the trigram has neither its prefix nor its suffix among the bigrams.
ARPA = r"""A preamble that mentions \data\ and
\1-grams:

\data\
ngram 1=6
ngram  2 = 2
ngram 3=1

\1-grams:
-1.0 <UNK>
-0.7 </s> -99.0
-99  <s>  -0.3
-0.5 GO   -0.2
-0.6 HOME
-1.0 go

\2-grams:
-0.2 HOME </s>
-0.1 <s> GO -0.4

\3-grams:
-0.05 GO GO HOME

\end\
"""


@pytest.fixture
def arpa(tmp_path):
    (tmp_path / "other.lm").write_text(ARPA, newline="\r\n")
    return tmp_path / "other.lm"


@pytest.mark.parametrize(
    ("sentence", "log10"),
    [
        ("GO GO HOME", -0.1 + (-0.4 - 0.2 - 0.5) - 0.05 - 0.2),
        ("GO HOME", -0.1 + (-0.4 - 0.2 - 0.6) - 0.2),
        ("away", (-0.3 - 1.0) - 0.7),
        ("", -0.3 - 0.7),
    ],
)
def test_another_tools_file_scores_as_worked_by_hand(arpa, sentence, log10):
    assert load_lm(arpa).log_prob(sentence.split()) == pytest.approx(log10 * math.log(10), abs=1e-5)


def test_lower_casing_pools_words_that_become_one(arpa):
    model = load_lm(arpa).lower_cased()
    assert model.vocabulary == ["<unk>", "<s>", "</s>", "go", "home"]
    assert math.exp(model.unigram_log_probs[3]) == pytest.approx(10**-0.5 + 10**-1)


def test_lower_casing_leaves_tags_and_scores_alone():
    model = estimate([["CALL", "<firstName", "ANN", ">"]], 3)
    assert model.lower_cased().log_prob(["call", "<firstName", "ann"]) == model.log_prob(["CALL", "<firstName", "ANN"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\n\\data\\", "\n", r":1: no \\data\\"),
        ("ngram 3=1", "ngram 4=1", ":7: expected ngram 3="),
        ("ngram 1=6", "ngram 1=7", ":17: the header promises 7 1-grams, but 6"),
        ("-0.6 HOME", "oops HOME", ":14: expected a log probability"),
        ("-0.6 HOME", "-ick HOME", ":14: expected a log probability"),
        ("-0.6 HOME", "nan HOME", ":14: expected a log probability"),
        ("-0.6 HOME", "0.6 HOME", ":14: expected a log probability"),
        ("-0.6 HOME", "-0.6 HOME nan", ":14: expected a log probability"),
        ("-0.6 HOME", "-0.6 H\udce9", ":14: not UTF-8"),
        ("-0.2 HOME </s>", "-0.2 HOME", ":18: expected .* a 2-gram"),
        ("-0.2 HOME </s>", "-0.2 AWAY </s>", ":18: 'AWAY' is not among"),
        ("-0.2 HOME </s>", "-0.2 <s> GO", ":19: repeats the n-gram of line 18"),
        ("-0.7 </s>", "-0.7 stop", ":17: .* </s>"),
        ("\\end\\\n", "", r":23: expected \\end\\, but found the end of the file"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(arpa, old, new, message):
    arpa.write_text(ARPA.replace(old, new), errors="surrogateescape")
    with pytest.raises(InputError, match=re.escape(str(arpa)) + message):
        load_lm(arpa)


def test_any_damage_to_an_arpa_file_is_explained_or_harmless(arpa):
    rng = random.Random(0)
    for _ in range(300):
        start = rng.randrange(len(ARPA))
        arpa.write_text(ARPA[:start] + rng.choice(["", " ", "\n", "-", "9e99"]) + ARPA[start + rng.randrange(12) :])
        try:
            assert math.isfinite(load_lm(arpa).log_prob(["GO", "GO", "HOME", "away"]))
        except InputError as error:
            assert re.match(r".*other\.lm:\d+: [^\n]+$", str(error))


@pytest.mark.parametrize("written", ["-0.6", "-.6", "-6e-1", "-60.E-2", "-0.06e+1", "-0.600000000000000000000000001"])
def test_numbers_are_read_as_any_tool_writes_them(arpa, written):
    arpa.write_text(ARPA.replace("-0.6 HOME", f"{written} HOME").replace("-99  <s>", "-inf <s>"))
    assert load_lm(arpa).unigram_log_probs[4] == pytest.approx(-0.6 * math.log(10))


@pytest.mark.parametrize("block_bytes", [1, 17, 40])
def test_the_size_of_the_blocks_changes_nothing(arpa, monkeypatch, block_bytes):
    whole = load_lm(arpa).log_prob(["GO", "GO", "HOME"])
    monkeypatch.setattr("entendre.lm.arpa_reader._BLOCK_BYTES", block_bytes)
    arpa.write_text(ARPA.rstrip())
    assert load_lm(arpa).log_prob(["GO", "GO", "HOME"]) == whole
    arpa.write_text(ARPA.replace("GO GO HOME", "GO GO AWAY"))
    with pytest.raises(InputError, match=":22: 'AWAY'"):
        load_lm(arpa)


@pytest.mark.parametrize("name", ["lm.arpa.gz", "lm.arpa.xz"])
def test_compressed_files_round_trip(arpa, name):
    load_lm(arpa).write_arpa(arpa.with_name(name))
    assert load_lm(arpa.with_name(name)).log_prob(["GO"]) == pytest.approx(load_lm(arpa).log_prob(["GO"]))


def test_built_mapped_and_empty_tables_share_one_compiled_search(arpa, tmp_path):
    load_lm(arpa).save(tmp_path / "compact")
    mapped = load_lm(tmp_path / "compact").tables
    assert numba.typeof(mapped) == numba.typeof(load_lm(arpa).tables) == numba.typeof(NO_TABLES)
    assert not any(array.flags.owndata for array in mapped[:4])


@pytest.mark.parametrize("name", ["suffixes.npy", "vocabulary.npy", "ngrams.json"])
def test_a_damaged_compact_model_is_refused(arpa, tmp_path, name):
    load_lm(arpa).save(tmp_path / "compact")
    damaged = tmp_path / "compact" / name
    damaged.write_bytes(damaged.read_bytes()[:-1] + b"\x7f")
    with pytest.raises(InputError, match=name):
        load_lm(tmp_path / "compact")


def test_saving_never_replaces_another_kind_of_folder(arpa):
    with pytest.raises(InputError, match="not a compact language model"):
        load_lm(arpa).save(arpa.parent)
    assert arpa.exists()


def test_words_of_any_length_round_trip(tmp_path):
    model = estimate([["é" * length for length in range(1, 70)]], 3)
    model.write_arpa(tmp_path / "long.arpa")
    assert load_lm(tmp_path / "long.arpa").vocabulary == model.vocabulary
