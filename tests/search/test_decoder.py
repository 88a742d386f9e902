import unicodedata
from dataclasses import astuple
from itertools import groupby, product

import numpy as np
import pytest

from entendre.acoustic.ctc import CtcUnits
from entendre.automaton import BOOSTED, MAIN, AutomatonBuilder, phrases
from entendre.errors import LimitError
from entendre.lm import estimate
from entendre.nlu.paths import decode_result
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions
from entendre.search.state import DecoderState
from entendre.search.tuning import tune
from entendre.text.tags import CLOSE, STAR, SemanticTag, format_tagged, parse_tagged

LETTERS = CtcUnits([None, *" abcdefghijklmnopqrstuvwxyz"], 0)
EXHAUSTIVE = SearchOptions(beam=1e3, max_active=5000, lm_weight=1, unknown_penalty=1e4)


def planted(units, ids, sureness=8.0):
    """Each unit for one frame, with a blank after it."""
    scores = np.full((2 * len(ids), len(units.topology.pieces)), -sureness, np.float32)
    scores[np.arange(0, len(scores), 2), ids] = scores[1::2, 0] = 0
    return scores


def said(text, sureness=8.0):
    return planted(LETTERS, LETTERS.encode(text.split()), sureness)


def random_scores(seed, frames, units):
    return np.log(np.random.default_rng(seed).dirichlet(np.ones(units), frames)).astype(np.float32)


def every_reading(units, scores):
    """Brute force: each sequence of words, with its best alignment's score."""
    best = {}
    for path in product(range(scores.shape[1]), repeat=len(scores)):
        words = tuple("".join(units.topology.pieces[unit] or "" for unit, _ in groupby(path)).split())
        best[words] = max(best.get(words, -np.inf), scores[np.arange(len(scores)), path].sum())
    return best


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("pieces", [[" ", "a", "b"], [" a", " b", "b", "ab"]], ids=["letters", "subwords"])
def test_the_best_path_is_that_of_brute_force(seed, pieces):
    units = CtcUnits([None, *pieces], 0)
    sentences = [("a", "b"), ("ab",), ("abb", "a"), ("b", "b"), ("bab",)]
    scores = random_scores(seed, 6, len(pieces) + 1)
    readings = every_reading(units, scores)
    expected = sorted((words for words in sentences if words in readings), key=readings.get, reverse=True)
    paths = Decoder(units, 0.02, phrases(MAIN, sentences), options=EXHAUSTIVE).find_paths(scores, n=3)
    assert [tuple(path.tokens) for path in paths] == expected[:3]
    assert [path.acoustic_score for path in paths] == pytest.approx(
        [readings[words] for words in expected[:3]], abs=1e-4
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_best_path_under_an_ngram_model_is_that_of_brute_force(seed, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    units = CtcUnits([None, " ", "a", "b"], 0)
    lm = estimate([["a", "b"], ["ab", "a"], ["a", "a", "b"], ["ba"]], 3)
    lm.write_arpa(tmp_path / "lm.arpa")
    reference = kenlm.Model(str(tmp_path / "lm.arpa"))
    scores = random_scores(seed, 6, 4)
    totals = [
        score + np.log(10) * reference.score(" ".join(words)) + 0.7 * len(words)
        for words, score in every_reading(units, scores).items()
        if set(words) <= {"a", "b", "ab", "ba"}
    ]
    decoder = Decoder(units, 0.02, lm=lm, options=EXHAUSTIVE).with_options(word_bonus=0.7)
    assert decoder.find_paths(scores)[0].score == pytest.approx(max(totals), abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_greedy_decoding_is_the_best_unit_of_each_frame(seed):
    scores = 4 * random_scores(seed, 60, 28)
    best = "".join(LETTERS.topology.pieces[unit] or "" for unit, _ in groupby(scores.argmax(axis=1)))
    assert Decoder(LETTERS, 0.02).decode(scores).text == " ".join(best.split())


def test_speech_outside_a_small_model_keeps_its_words_and_spaces():
    decoder = Decoder(LETTERS, 0.02, lm=estimate([["the", "cat", "sat"]], 3))
    assert decoder.decode(said("a quick dog sat down")).text == "a quick dog sat down"


@pytest.mark.parametrize("characters", [False, True])
def test_the_model_settles_what_the_sound_leaves_open(characters):
    scores = np.maximum(said("the cat sat"), said("the cot sat") + 0.2)
    assert Decoder(LETTERS, 0.02).decode(scores).text == "the cot sat"
    lm = estimate([["the", "cat", "sat"]] * 3 + [["a", "dog"]], 4, characters=characters)
    assert Decoder(LETTERS, 0.02, lm=lm).decode(scores).text == "the cat sat"


def test_a_boosted_phrase_wins_a_close_call_and_damages_nothing():
    plain = Decoder(LETTERS, 0.02)
    boosted = plain.with_nonterminal([BOOSTED], phrases(BOOSTED, [["call", "katrin"]], 6.0))
    close = np.maximum(said("call catrin"), said("call katrin") - 1)
    assert (plain.decode(close).text, boosted.decode(close).text) == ("call catrin", "call katrin")
    assert boosted.decode(said("call katrina now")).text == "call katrina now"


def test_subword_words_have_real_times():
    units = CtcUnits([None, " a", " lat", "te", " la", "t"], 0)
    result = Decoder(units, 0.08, phrases(MAIN, [["a", "latte"]])).decode(planted(units, [1, 4, 5, 3]))
    assert [(word.start, word.end) for word in result.words] == [(0, 0.16), (0.16, pytest.approx(0.64))]


def test_a_penalty_on_the_blank_does_not_stretch_words_over_silence():
    scores = np.concatenate([said("go", 2), np.repeat(said("go", 2)[1:2], 20, axis=0)])
    decoder = Decoder(LETTERS, 0.02, phrases(MAIN, [["go"]]))
    assert decoder.with_options(blank_penalty=3).decode(scores) == decoder.decode(scores)


@pytest.mark.parametrize("with_lm", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_tags_are_balanced_whatever_the_scores(seed, with_lm):
    units = CtcUnits([None, " ", "a", "b", SemanticTag("open", "x"), SemanticTag("open", "y"), CLOSE, STAR], 0)
    lm = estimate([parse_tagged("a <x b > a"), parse_tagged("<y a b >")], 3) if with_lm else None
    (path,) = Decoder(units, 0.02, lm=lm).with_options(beam=40).find_paths(3 * random_scores(seed, 40, 8))
    tokens = [token for token in path.tokens if token != STAR]
    assert parse_tagged(format_tagged(tokens)) == tokens


def test_spoken_tags_and_inserted_tags_give_the_same_slots():
    tokens = [*parse_tagged("go to <city new york >"), SemanticTag("intent", "travel")]
    tagging = CtcUnits([None, *" abcdefghijklmnopqrstuvwxyz", SemanticTag("open", "city"), CLOSE, tokens[-1]], 0)
    results = [
        decode_result(Decoder(tagging, 0.02), planted(tagging, tagging.encode(tokens))),
        decode_result(Decoder(LETTERS, 0.02, phrases(MAIN, [tokens])), said("go to new york")),
    ]
    for result in results:
        assert (result.intent, [(slot.name, slot.value) for slot in result.slots]) == ("travel", [("city", "new york")])


def test_calls_return_to_their_own_caller():
    builder = AutomatonBuilder()
    for first, last in (("a", "b"), ("c", "d")):
        builder.finish(builder.arc(builder.call(builder.arc(builder.entry(MAIN), first), "middle"), last))
    builder.finish(builder.arc(builder.entry("middle"), "x"))
    decoder = Decoder(LETTERS, 0.02, builder.build())
    assert decoder.find_paths(said("c x d"))[0].acoustic_score == 0
    assert decoder.find_paths(said("a x d"))[0].acoustic_score < 0


def test_no_frames_or_too_few_give_no_path():
    decoder = Decoder(LETTERS, 0.02, phrases(MAIN, [["hello"]]))
    assert decoder.find_paths(said("hello")[:0]) == decoder.find_paths(said("hello")[:3]) == []


def test_a_beam_that_ends_in_the_middle_of_a_word_still_gives_the_words_before():
    decoder = Decoder(LETTERS, 0.02, lm=estimate([["the", "caterpillar"]], 2))
    assert decoder.with_options(beam=2, unknown_penalty=3).decode(said("the cater")).text.startswith("the ")


def test_tuning_finds_the_weight_that_removes_the_errors():
    lm = estimate([["the", "cat", "sat"]] * 3 + [["cot"]], 3)
    decoder = Decoder(LETTERS, 0.02, lm=lm).with_options(lm_weight=0.1)
    scores = [np.maximum(said("the cat sat") - 1.0, said("the cot sat"))]
    assert decoder.decode(scores[0]).text == "the cot sat"
    options = tune(decoder, scores, lambda results: 1 - results[0].words[1].text.count("a"))
    assert decoder.with_options(**options.model_dump()).decode(scores[0]).text == "the cat sat"


def test_a_letter_that_the_model_lacks_is_spelt_by_its_sound():
    korean = CtcUnits([None, *unicodedata.normalize("NFD", "부억")], 0)
    assert korean.spell("부엌") == korean.spell("부억") != []
    assert LETTERS.spell("cœur-léon") == ["coeurleon"]


def build_test_decoder(kind):
    if kind == "greedy":
        return Decoder(LETTERS, 0.02)
    if kind == "ngram":
        return Decoder(LETTERS, 0.02, lm=estimate([["the", "cat", "sat"], ["a", "cat"]], 3))
    builder = AutomatonBuilder()
    state = builder.entry(MAIN)
    for index in range(12):
        state = builder.arc(builder.call(state, "word"), SemanticTag("intent", str(index)))
        builder.finish(state)
    for word in ("the", "cat", "sat", "a"):
        builder.finish(builder.arc(builder.entry("word"), word))
    return Decoder(LETTERS, 0.02, builder.build())


def assert_same_paths(actual, expected):
    assert expected
    np.testing.assert_equal(list(map(astuple, actual)), list(map(astuple, expected)))


@pytest.mark.parametrize("kind", ["greedy", "ngram", "grammar"])
@pytest.mark.parametrize("seed", range(6))
def test_chunking_and_intermediate_results_do_not_change_the_paths(seed, kind):
    decoder, log_probs = build_test_decoder(kind), 2 * random_scores(seed, 80, 28)
    path_count = 1 + seed % 3
    state, frame_count = decoder.create_state(path_count), 0
    for chunk in np.split(log_probs.copy(), np.sort(np.random.default_rng(seed).integers(10, 81, 9))):
        decoder.advance(state, chunk)
        chunk.fill(0)  # a caller may reuse its buffer
        frame_count += len(chunk)
        assert_same_paths(decoder.finalize(state), decoder.find_paths(log_probs[:frame_count], path_count))


@pytest.mark.parametrize("kind", ["greedy", "ngram", "grammar"])
@pytest.mark.parametrize("seed", range(4))
def test_the_initial_buffer_capacity_does_not_change_the_paths(seed, kind):
    decoder, log_probs = build_test_decoder(kind), 2 * random_scores(seed, 200, 28)
    state = DecoderState(decoder.create_state(3).space, 3, capacity=2)
    decoder.advance(state, log_probs)
    assert_same_paths(decoder.finalize(state), decoder.find_paths(log_probs, 3))


def test_the_last_of_many_alternatives_is_not_dropped():
    builder = AutomatonBuilder()
    for index in range(20_000):
        branch = builder.arc(builder.entry(MAIN), SemanticTag("intent", str(index)))
        builder.finish(builder.arc(branch, "stop" if index == 19_999 else "go"))
    assert Decoder(LETTERS, 0.02, builder.build()).find_paths(said("stop"))[0].tokens == [
        SemanticTag("intent", "19999"),
        "stop",
    ]


def test_an_nbest_search_terminates_when_the_ngram_model_has_a_nonemitting_star():
    decoder = Decoder(LETTERS, 0.02, lm=estimate([[STAR, "cat", STAR]], 2))
    assert decoder.read(decoder.find_paths(said("cat"), 3)[0], said("cat")).text == "cat"


def test_unbounded_recursion_raises_a_limit_error():
    builder = AutomatonBuilder()
    builder.finish(builder.call(builder.entry(MAIN), MAIN))
    with pytest.raises(LimitError, match="call stacks at frame 0"):
        Decoder(LETTERS, 0.02, builder.build()).find_paths(said("a"))
