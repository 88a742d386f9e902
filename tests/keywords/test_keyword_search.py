import csv
import json
from pathlib import Path

import numpy as np
import pympi
import pytest
import soundfile
from typer.testing import CliRunner

from entendre.acoustic.ctc import CtcModel, CtcUnits
from entendre.cli.main import app
from entendre.errors import InputError
from entendre.keywords.spotting import KeywordGraph

LETTERS = [None, " ", *"abcdelmnostu"]
PIECES = [None, " s", " sun", " the", "un", "set", "s", " set"]


def plant_scores(inventory, best_units, runner_up=None):
    """Each unit is followed by a blank. `runner_up` is an index in `best_units`, a unit and its cost."""
    scores = np.full((2 * len(best_units), len(inventory)), -20.0, np.float32)
    scores[::2][np.arange(len(best_units)), [inventory.index(unit) for unit in best_units]] = scores[1::2, 0] = 0
    if runner_up:
        scores[2 * runner_up[0], inventory.index(runner_up[1])] = -runner_up[2]
    return scores


def find_best_match(inventory, words, scores):
    return next(KeywordGraph(words, CtcUnits(inventory, 0).topology, 0.02).find_matches(scores, max_cost=40))


def test_a_word_outside_the_best_transcript_is_found_at_its_cost():
    scores = plant_scores(LETTERS, "a lemon tea", runner_up=(3, "u", 1.5))
    assert find_best_match(LETTERS, ["lumon"], scores) == (4, 13, 1.5, 0)


def test_a_part_of_a_word_and_a_double_letter_cost_more():
    assert find_best_match(LETTERS, ["lemon"], plant_scores(LETTERS, "a lemonade"))[2:] == (0, 8)
    held = np.repeat(plant_scores(LETTERS, "a mon a"), 3, axis=0)  # one long "o" is not two
    assert find_best_match(LETTERS, ["moon"], held).cost == 20


@pytest.mark.parametrize("pieces", [[" sun", "set"], [" s", "un", "set"]])
def test_every_subword_spelling_matches(pieces):
    scores = plant_scores(PIECES, [" the", *pieces, " the"])
    assert find_best_match(PIECES, ["sunset"], scores) == (2, 2 * len(pieces) + 1, 0, 0)
    assert find_best_match(PIECES, ["the", "sunset"], scores)[2:] == (0, 0)


@pytest.fixture
def run_search(tone_base, say, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ENTENDRE_CACHE", str(tmp_path / "cache"))
    clips = map(say, ("the harbour is near", "nothing here", "leave the harbour"))
    soundfile.write("talk.wav", np.concatenate([np.pad(clip, (0, 192_000 - len(clip))) for clip in clips]), 16_000)
    return lambda *words: CliRunner().invoke(app, ["search-keywords", str(tone_base), *words], catch_exceptions=False)


def test_a_second_search_reads_the_cache_until_the_audio_changes(run_search, say, monkeypatch):
    hits = [json.loads(line) for line in run_search("talk.wav", "--keyword", "Harbour").stdout.splitlines()]
    assert [hit["start"] for hit in hits] == pytest.approx([0.3 + 4 * 0.08, 24.3 + 10 * 0.08], abs=0.08)
    assert all(hit["score"] > 0.8 and hit["audio"] == "talk.wav" for hit in hits)
    with monkeypatch.context() as patch:
        patch.setattr(CtcModel, "compute_log_probs", lambda *_: pytest.fail("the network was run"))
        run_search("talk.wav", "--keyword", "nothing here", "--keyword", "absent", "-o", "hits.csv")
    assert [row["keyword"] for row in csv.DictReader(Path("hits.csv").read_text("utf-8-sig").splitlines())] == [
        "nothing here"
    ]
    soundfile.write("talk.wav", say("other words"), 16_000)
    assert not run_search("talk.wav", "--keyword", "harbour").stdout


def test_hits_become_a_tier_beside_the_users_own(run_search):
    document = pympi.Eaf()
    document.add_annotation("default", 12_000, 14_000, "mine")
    document.to_file("talk.eaf")
    run_search("talk.eaf", "--keyword", "harbour", "-o", "hits.eaf")
    written = pympi.Eaf("hits.eaf")
    assert [text.split()[0] for *_, text in written.get_annotation_data_for_tier("entendre keywords")] == [
        "harbour"
    ] * 2
    assert written.get_annotation_data_for_tier("default") == [(12_000, 14_000, "mine")]


def test_a_bad_file_costs_only_itself_and_a_bad_keyword_is_refused(run_search):
    Path("bad.wav").write_text("not audio")
    result = run_search("bad.wav", "absent.wav", "talk.wav", "--keyword", "harbour")
    assert (result.exit_code, len(result.stdout.splitlines())) == (2, 2)
    with pytest.raises(InputError, match="cannot spell the keyword '서울'"):
        run_search("talk.wav", "--keyword", "서울")
