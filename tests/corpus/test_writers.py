"""Each format is read back by someone else's reader."""

import csv
import io
import json
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pympi
import pytest
from praatio.textgrid import openTextgrid

from entendre.corpus import Row, read_rows
from entendre.corpus.writers import write_results
from entendre.errors import InputError
from entendre.records import Result, Slot, Word

SAMPLES = Path(__file__).parent / "samples"


def said(text, start=1.0, **fields):
    """A result with a word every half second."""
    words = tuple(Word(word, start + n / 2, start + n / 2 + 0.4, 0.9) for n, word in enumerate(text.split()))
    return Result("talk", text, words=words, **fields)


ORDER = said("two for two cafés", intent="order", slots=(Slot("count", 2, "two", 2.0, 2.4), Slot("fixed", "on")))


@pytest.fixture
def row(record):
    return Row(id="talk", audio=record("talk.wav"))


def written(pairs, format):
    write_results(pairs, stream := io.StringIO(), format)
    return stream.getvalue()


def test_lines(row):
    assert json.loads(written([(row, ORDER)], "jsonl")) == ORDER.to_dict()
    assert written([(row, ORDER)], "text") == "two for two cafés\n"
    assert written([(row, ORDER), (row, said("a > b"))], "tagged") == "two for <count two > cafés\na \\> b\n"


def test_results_are_written_as_they_come(row):
    def results():
        yield row, ORDER
        assert "cafés" in stream.getvalue()

    for format in ("jsonl", "text", "tagged", "csv", "ctm"):
        write_results(results(), stream := io.StringIO(), format)


@pytest.mark.parametrize("text", ["=1+1", "+33 six", "-moins", "@SUM(A1)", "'=quoted"])
def test_csv_cells_never_become_formulas(row, tmp_path, text):
    write_results([(row, replace(ORDER, text=text))], path := tmp_path / "out.csv", "csv")
    (cells,) = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert cells["text"] == f"'{text}"
    (read,) = read_rows(path)
    assert (read.text, read.intent, read.slots[0].value) == (text, "order", 2)


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs sctk")
def test_sclite_reads_ctm(row, write, tmp_path):
    reference = write("ref.stm", "talk A ann 0 5 two for three cafés\n")
    write_results([(next(read_rows(reference)), ORDER)], ctm := tmp_path / "out.ctm", "ctm")
    command = ["sctk", "sclite", "-r", reference, "stm", "-h", ctm, "ctm", "-o", "pralign", "stdout"]
    assert b"Scores: (#C #S #D #I) 3 1 0 0" in subprocess.run(command, capture_output=True, check=True).stdout


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_ffmpeg_reads_subtitles(row, tmp_path, format):
    long = said("word " * 20, start=3661.0)
    write_results([(row, said("<b>é & -->")), (row, said("")), (row, long)], path := tmp_path / f"a.{format}", format)
    read = subprocess.run(["ffmpeg", "-i", path, "-f", "ass", "-"], capture_output=True, check=True).stdout.decode()
    cues = re.findall(r"Dialogue: 0,([^,]+),([^,]+),Default,,0,0,0,,(.*?)\r?\n", read.replace("\u2060", ""))
    assert cues[0] == ("0:00:01.00", "0:00:02.40", "<b>é & -->")
    assert [cue[:2] for cue in cues[1:]] == [("1:01:01.00", "1:01:07.90"), ("1:01:08.00", "1:01:10.90")]


def test_praatio_reads_a_new_textgrid(row, tmp_path):
    write_results([(row, ORDER), (row, said('"over"', start=2.0))], path := tmp_path / "a.TextGrid", "textgrid")
    grid = openTextgrid(str(path), includeEmptyIntervals=False)
    assert grid.maxTimestamp == 10
    assert list(map(tuple, grid.getTier("entendre").entries)) == [(1.0, 2.9, "two for two cafés")]
    assert grid.getTier("entendre 2").entries[0].label == '"over"'
    assert list(map(tuple, grid.getTier("entendre slots").entries)) == [(2.0, 2.4, "count: 2")]


def test_pympi_reads_a_new_elan_file(row, tmp_path):
    write_results([(row, ORDER)], path := tmp_path / "out/a.eaf", "eaf")
    document = pympi.Eaf(path)
    assert document.get_annotation_data_for_tier("entendre") == [(1000, 2900, "two for two cafés")]
    assert document.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "./../talk.wav"


def test_results_go_into_a_new_tier_of_a_copy_of_an_elan_file(record, tmp_path):
    record("field tape.wav")
    original = Path(shutil.copy(SAMPLES / "talk.eaf", tmp_path))
    pairs = [(row, said("a <b> &", row.start)) for row in read_rows(original, tiers=["tx@*"])]
    write_results(pairs, copy := tmp_path / "copies/talk.eaf", "eaf")
    before, after = pympi.Eaf(original), pympi.Eaf(copy)
    assert after.get_annotation_data_for_tier("entendre@A") == [(500, 2000, "a <b> &")]
    assert after.get_annotation_data_for_tier("entendre@B") == [(3000, 4250, "a <b> &")]
    assert [after.tiers[f"entendre@{key}"][2]["PARTICIPANT"] for key in "AB"] == ["Ama", "Bo"]
    assert all(after.tiers[name] == tier for name, tier in before.tiers.items())
    assert int(dict(after.properties)["lastUsedAnnotationId"]) >= after.maxaid
    assert 'LANG_REF="mdw"' in copy.read_text("utf-8")
    assert next(read_rows(copy, tiers=["entendre@A"])).audio.exists()
    with pytest.raises(InputError, match="also an input"):
        write_results(pairs, tmp_path, "eaf")
    assert original.read_bytes() == (SAMPLES / "talk.eaf").read_bytes()


def test_a_textgrid_beside_the_audio_is_copied(row, tmp_path):
    shutil.copy(SAMPLES / "talk.TextGrid", tmp_path)
    write_results([(row, ORDER)], copy := tmp_path / "copy.TextGrid", "textgrid")
    grid = openTextgrid(str(copy), includeEmptyIntervals=False)
    assert grid.tierNames == ("말", "beeps", "entendre", "entendre words", "entendre slots")


def test_several_recordings_need_a_folder(row, record, tmp_path):
    pairs = [(row, ORDER), (Row(audio=record("b/talk.wav")), ORDER), (row, said("again", 5))]
    with pytest.raises(InputError, match="one recording"):
        write_results(pairs, tmp_path / "all.srt", "srt")
    write_results(pairs, tmp_path / "out", "srt")
    cues = {path.name: path.read_text("utf-8").count("-->") for path in (tmp_path / "out").glob("[!.]*")}
    assert cues == {"talk.srt": 2, "talk-2.srt": 1}
