"""Draft, correct in ELAN, read, and draft again. pympi stands in for ELAN."""

import csv
import os
import shutil
from pathlib import Path

import numpy as np
import pympi
import pytest
import soundfile

import entendre
from entendre.corpus import Row, read_rows
from entendre.corpus.writers import write_results
from entendre.errors import InputError
from entendre.records import Result, Word
from entendre.training.self_training.ranking import write_ranking


def make_result(text, start):
    words = tuple(Word(word, start + index, start + index + 0.9) for index, word in enumerate(text.split()))
    return Result("talk", text, words=words, start=start, end=words[-1].end)


def draft_recording(audio, target, *utterances):
    write_results([(Row(id="talk", audio=audio), make_result(*utterance)) for utterance in utterances], target, "eaf")


def draft_rows(source, target, text, tiers=()):
    results = [(row, Result(row.id, text)) for row in read_rows(source, tiers=tiers)]
    write_results(results, target, "eaf")


def list_annotations(path, tier):
    return sorted(pympi.Eaf(path).get_annotation_data_for_tier(tier))


def edit_annotation(path, tier, start_ms, text):
    """Change an annotation's text, or delete it with None."""
    document = pympi.Eaf(path)
    end_ms = next(end for start, end, _ in document.get_annotation_data_for_tier(tier) if start == start_ms)
    document.remove_annotation(tier, start_ms + 1)
    if text is not None:
        document.add_annotation(tier, start_ms, end_ms, text)
    save_document(document, path)


def save_document(document, path):
    Path(path).unlink(missing_ok=True)  # or pympi leaves a backup
    document.to_file(path)


def list_transcripts(path, tiers=()):
    return [(row.start, row.speaker, row.text) for row in read_rows(path, tiers=tiers)]


@pytest.fixture
def session(record, tmp_path):
    """Two speakers with overlapping turns, of which one is transcribed."""
    document = pympi.Eaf()
    document.add_linked_file(str(record("talk.wav")))
    for key, participant, turns in (
        ("A", "Ama", [(0, 2000, "mine"), (4000, 6000, "")]),
        ("B", "Bo", [(4500, 7000, "")]),
    ):
        document.add_tier(f"tx@{key}", part=participant)
        for turn in turns:
            document.add_annotation(f"tx@{key}", *turn)
    save_document(document, tmp_path / "talk.eaf")
    return tmp_path / "talk.eaf"


@pytest.mark.parametrize("name", ["talk.eaf", "draft.eaf"])
def test_drafting_a_recording_again_keeps_corrections_and_deletions(record, tmp_path, name):
    audio, path = record("talk.wav"), tmp_path / name
    draft_recording(audio, path, ("a b", 0), ("c", 3), ("noise", 5), ("d", 7))
    edit_annotation(path, "entendre", 3000, "corrected")
    edit_annotation(path, "entendre", 5000, None)
    assert list_transcripts(path, ["tx@*"]) == [(0, None, None), (3, None, "corrected"), (7, None, None)]
    for _ in range(2):
        draft_recording(audio, path, ("e f g h i", 0), ("noise j k", 5))
        assert [text for *_, text in list_annotations(path, "entendre")] == ["e f g", "corrected", "i", "j k"]
        assert [text for *_, text in list_annotations(path, "entendre words")] == list("efgijk")
        assert [row.text for row in read_rows(path) if row.text] == ["corrected"]


@pytest.mark.parametrize("tiers", [[], ["tx@*"], ["*"]])
def test_a_correction_fills_its_speakers_empty_segment_once(session, tmp_path, tiers):
    draft_rows(session, first := tmp_path / "first.eaf", "one", tiers)
    edit_annotation(first, "entendre@B", 4500, "corrected")
    draft_rows(first, second := tmp_path / "second.eaf", "two", tiers)
    assert list_annotations(second, "entendre@A") == [(0, 2000, "two"), (4000, 6000, "two")]
    assert list_annotations(second, "entendre@B") == [(4500, 7000, "corrected")]
    for path in (first, second, tmp_path):
        assert list_transcripts(path, tiers) == [(0, "Ama", "mine"), (4, "Ama", None), (4.5, "Bo", "corrected")]
    assert [speaker for _, speaker, _ in list_transcripts(second, ["tx@A"])] == ["Ama", "Ama"]


def test_repeating_a_command_keeps_the_corrections_in_its_output(session, tmp_path):
    draft_rows(session, draft := tmp_path / "draft.eaf", "one")
    edit_annotation(session, "tx@A", 0, "revised")
    draft_rows(session, draft, "two")
    edit_annotation(draft, "entendre@A", 4000, "corrected")
    draft_rows(session, draft, "three")
    assert [text for *_, text in list_annotations(draft, "entendre@A")] == ["three", "corrected"]
    assert list_annotations(draft, "tx@A")[0][2] == "revised"
    edit_annotation(session, "tx@A", 0, "revised again")
    with pytest.raises(InputError, match=r"draft\.eaf: has corrections"):
        draft_rows(session, draft, "four")


def test_a_draft_with_a_translation_attached_is_kept(record, tmp_path):
    draft_recording(audio := record("talk.wav"), path := tmp_path / "draft.eaf", ("a", 0), ("b", 3))
    document = pympi.Eaf(path)
    document.constraints["Symbolic_Association"] = "one to one"
    document.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    document.add_tier("ft", "gloss", parent="entendre")
    document.add_ref_annotation("ft", "entendre", 3100, "translation")
    save_document(document, path)
    draft_recording(audio, path, ("c", 0), ("d", 3))
    assert [text for *_, text in list_annotations(path, "entendre")] == ["c", "b"]
    assert pympi.Eaf(path).get_ref_annotation_data_for_tier("ft") == [(3000, 3900, "translation", "b")]
    with pytest.raises(InputError, match="--tier"):
        list(read_rows(path))


def test_the_newer_of_two_copies_wins_a_conflict(session, tmp_path, caplog):
    edit_annotation(shutil.copy(session, tmp_path / "copy.eaf"), "tx@A", 0, "newer")
    os.utime(session, (0, 0))
    assert [text for *_, text in list_transcripts(tmp_path)] == ["newer", None, None]
    assert "differ from a newer" in caplog.text


def test_rank_proposes_only_untranscribed_speech(tone_base, say, tmp_path):
    clips = [np.pad(clip, (0, 64_000 - len(clip))) for clip in map(say, ("already done", "segmented", "not annotated"))]
    soundfile.write(tmp_path / "talk.wav", np.concatenate(clips), 16_000)
    document = pympi.Eaf()
    document.add_linked_file(str(tmp_path / "talk.wav"))
    document.add_annotation("default", 200, 1500, "already done")
    document.add_annotation("default", 4000, 5500, "")
    save_document(document, tmp_path / "talk.eaf")
    model = entendre.load(tone_base)

    write_ranking(model, [tmp_path / "talk.eaf"], ranked := tmp_path / "ranked.eaf")
    assert [text[3:] for *_, text in list_annotations(ranked, "entendre rank")] == ["segmented", "not annotated"]
    assert list_annotations(ranked, "default") == list_annotations(tmp_path / "talk.eaf", "default")

    soundfile.write(tmp_path / "clip.wav", say("typed up"), 16_000)
    (tmp_path / "clip.txt").write_text("typed up")
    write_ranking(model, [tmp_path], tmp_path / "next.csv")
    rows = csv.DictReader((tmp_path / "next.csv").read_text("utf-8-sig").splitlines())
    assert sorted((row["draft"], row["text"]) for row in rows) == [("not annotated", ""), ("segmented", "")]
    with pytest.raises(InputError, match="one recording"):
        write_ranking(model, [tmp_path], tmp_path / "next.eaf")
