"""Alignment over planted scores, in which every letter takes four frames."""

import json
import random
import string
import unicodedata

import numpy as np
import pytest

from entendre.acoustic.ctc import CtcUnits
from entendre.align import align_scores, read_script, unmatched_path, write_alignment
from entendre.align.anchors import find_anchors, longest_rising_chain
from entendre.align.matching import ScoredBurst, WordAlignment
from entendre.align.script import WrittenWord
from entendre.align.stretches import find_stretches
from entendre.corpus import read_rows
from entendre.text.tags import SemanticTag, parse_tagged

FRAME_S, FRAMES_PER_LETTER = 0.02, 4
TAG = SemanticTag("open", "thing")
INVENTORY = [None, " ", *string.ascii_lowercase, TAG]
UNITS = CtcUnits(INVENTORY, blank=0)
SAID = [
    "the ferry leaves the harbour at dawn",
    "nobody aboard has seen the island before",
    "gulls follow us for the first hour",
    "by noon the coast is a thin grey line",
]


def scores_of(symbols, trailing_frames=10):
    best = [unit for symbol in symbols for unit in [INVENTORY.index(symbol), *[0] * (FRAMES_PER_LETTER - 1)]]
    scores = np.full((len(best) + trailing_frames, len(INVENTORY)), -7.0, np.float32)
    scores[np.arange(len(scores)), best + [0] * trailing_frames] = -0.02
    return scores


@pytest.fixture
def aligned(tmp_path):
    def run(bursts, text, trailing_frames=10, quiet_frames=0):
        """Burst n starts at 100 n seconds, and is loud until its last `quiet_frames`."""
        (tmp_path / "text.txt").write_text(text, encoding="utf-8")
        scored = [
            ScoredBurst(100.0 * number, scores, np.where(np.arange(len(scores)) < len(scores) - quiet_frames, 0.0, -50))
            for number, scores in enumerate(scores_of(burst, trailing_frames) for burst in bursts)
        ]
        return align_scores(scored, UNITS, FRAME_S, read_script(tmp_path / "text.txt"), "en")

    return run


def texts(alignment):
    return [" ".join(alignment.script[index].text for index in stretch.indices) for stretch in alignment.stretches]


def test_an_exact_transcript_gets_word_times(aligned):
    alignment = aligned(SAID, "\n".join(SAID))
    assert texts(alignment) == SAID
    island = alignment.stretches[1].sounds[5]
    assert island.start == pytest.approx(100 + SAID[1].index("island") * FRAMES_PER_LETTER * FRAME_S)
    assert alignment.unmatched_text() == alignment.unmatched_speech() == []


@pytest.mark.parametrize("separator", ["\n", " "])
def test_unspoken_text_and_unwritten_speech_are_both_located(aligned, separator):
    unspoken = "subscribe to our weekly newsletter"
    alignment = aligned(SAID, separator.join([SAID[0], SAID[2], unspoken, SAID[3]]))
    assert texts(alignment) == [SAID[0], SAID[2], SAID[3]]
    assert [" ".join(word.text for word in run) for run in alignment.unmatched_text()] == [unspoken]
    [(start, end)] = alignment.unmatched_speech()
    assert (start, end) == pytest.approx((100, 103.4), abs=0.2)


def test_an_aside_in_the_middle_of_a_burst_is_cut_out(aligned):
    alignment = aligned([f"{SAID[0]} excuse me one moment {SAID[1]}"], f"{SAID[0]} {SAID[1]}")
    assert texts(alignment) == SAID[:2]
    assert alignment.stretches[1].start - alignment.stretches[0].end > 1.4


def test_a_word_that_ends_other_speech_is_not_taken_for_the_start_of_a_match():
    script = [WrittenWord(word, 1, False) for word in "never said today and the ferry leaves".split()]  # noqa: SIM905
    said = [(None, 0.0), (2, 0.5), (3, 2.0), (4, 2.5), (5, 3.0), (6, 3.5)]
    sounds = [WordAlignment(index, start, start + 0.45, 0.9, start, start + 0.5, ()) for index, start in said]
    assert [stretch.indices for stretch in find_stretches(sounds, script)] == [[3, 4, 5, 6]]
    assert [stretch.indices for stretch in find_stretches(sounds[1:], script)] == [[2, 3, 4, 5, 6]]


def test_recognition_errors_do_not_break_a_match(aligned):
    assert texts(aligned(["the fairy leaves the harber at dawn"], SAID[0])) == [SAID[0]]


def test_a_long_last_vowel_stays_inside_its_stretch(aligned):
    [stretch] = aligned(["far out at sea"], "far out at sea", trailing_frames=90, quiet_frames=30).stretches
    assert 0 < stretch.end - (14 * FRAMES_PER_LETTER + 60) * FRAME_S < 0.2


def test_tags_that_the_network_emits_are_ignored(aligned):
    assert texts(aligned([[*"far ", TAG, *" out at sea"]], "far out at sea")) == ["far out at sea"]


@pytest.mark.parametrize("text", ["quick jumping zebras vex my wizard", "корабль уходит на рассвете"])
def test_text_that_matches_nothing_gives_no_stretches(aligned, text):
    assert aligned(SAID[:1], text).stretches == []


def test_repeated_sentences_are_matched_in_order_and_stretches_keep_to_the_limit(aligned):
    sentence = " ".join(SAID * 3)  # 36 s
    alignment = aligned([sentence] * 3, " ".join([sentence] * 3))
    assert " ".join(texts(alignment)) == " ".join([sentence] * 3)
    assert max(stretch.end - stretch.start for stretch in alignment.stretches) <= 30


def test_the_manifest_keeps_the_text_as_written(aligned, tmp_path):
    written = "« Twelve boats, > 3 <ships Ω left! »"
    alignment = aligned(["twelve boats three ships omega left", SAID[1]], f"{written}\n\nNever said at all.")
    manifest = tmp_path / "out" / "aligned.jsonl"
    write_alignment(alignment, tmp_path / "talk.wav", manifest)
    [row] = read_rows(manifest)
    assert " ".join(parse_tagged(row.text)) == unicodedata.normalize("NFC", written)
    assert row.audio.resolve() == tmp_path / "talk.wav"
    unmatched = json.loads(unmatched_path(manifest).read_text(encoding="utf-8"))
    assert unmatched["text"] == [{"line": 3, "text": "Never said at all."}]
    assert unmatched["speech"][0]["start"] == 100


def test_the_longest_rising_chain():
    assert longest_rising_chain([5, 1, 2, 2, 9, 3, 4]) in ([1, 2, 5, 6], [1, 3, 5, 6])
    assert longest_rising_chain([]) == []


def test_anchors_find_a_noisy_passage_in_a_long_text():
    rng = random.Random(0)
    written = "".join(rng.choices(string.ascii_lowercase, k=100_000))
    heard = "".join(letter if rng.random() > 0.25 else "?" for letter in written[60_000:62_000])
    offsets = [position - place for place, position in find_anchors(heard, written)]
    assert offsets.count(60_000) > 0.95 * len(offsets) > 100
