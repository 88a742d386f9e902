"""No row, column, key or sign is dropped silently."""

import gzip
import json
import random
from pathlib import Path

import pytest

from entendre.corpus import ReadOptions, read_rows
from entendre.corpus.convert import export_corpus, import_corpora, split_corpus
from entendre.corpus.formats.cues import read_cues
from entendre.corpus.overlap import AudioSpan, OverlapIndex
from entendre.errors import InputError


def format_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def read_texts(path):
    return [row.text for row in read_rows(path, needs_audio=False)]


@pytest.mark.parametrize("layout", ["{audio}\t{text}", "{text}\t{audio}", "{text}\t{id}", "{audio}\t{text}\t{id}"])
def test_tsv_quotation_across_rows_is_text(write, layout):
    texts = ['"We left at dawn,', "and rowed", 'until dusk."', '"Why?" she asked']
    rows = [layout.format(audio=f"{index}.wav", text=text, id=index) for index, text in enumerate(texts)]
    header = layout.format(audio="audio", text="text", id="id")
    assert read_texts(write("a.tsv", "\n".join([header, *rows]))) == texts


@pytest.mark.parametrize("delimiter", ["\t", ","])
def test_quoted_cell_may_contain_a_line_break(write, delimiter):
    content = 'audio|text\na.wav|"one\ntwo, ""three"""\nb.wav|four\n'.replace("|", delimiter)
    assert read_texts(write("a.csv", content)) == ['one\ntwo, "three"', "four"]


@pytest.mark.parametrize(
    "times",
    [
        {"start_sec": 1.5, "end_sec": 2.25},
        {"start (ms)": 1500, "End [ms]": 2250},
        {"tmin": 1.5, "tmax": 2.25},
        {"onset": 1.5, "offset": 2.25},
        {"offset": 1.5, "duration_ms": 750},
        {"startTimeInSeconds": "1.5 s", "endTime": "2250ms"},
        {"Begin Time - hh:mm:ss.ms": "00:00:01.500", "Begin Time - msec": 1500, "End Time - ss.msec": 2.25},
    ],
)
def test_time_names_and_units(write, times):
    record = {"audio": "a.wav", **times}
    table = "\n".join(",".join(map(str, cells)) for cells in (record, record.values()))
    for path in (write("a.csv", table), write("a.jsonl", json.dumps(record))):
        assert [(row.start, row.stop) for row in read_rows(path)] == [(1.5, 2.25)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'audio,text\na.wav,"one\nb.wav,two\nc.wav,three"\n', "a.csv:2: .*still open on line 3"),
        ("a.csv", "audio,start_frame\na.wav,160\n", "a.csv:2: 'start_frame' looks like the start time"),
        ("a.jsonl", '{"audio": "a.wav", "from": 1, "to": 2}', "a.jsonl:1: 'from' looks like the start time"),
        ("a.csv", "audio;end_ms\na.wav;1.500\n", "a.csv:2: .*decimal or a thousands"),
        ("a.csv", "audio,start\na.wav,-0:05\n", 'a.csv:2: "start" is -5'),
        ("a.csv", "wav,start,stop,duration\na.wav,0,48000,3\n", "a.csv:2: .*not samples"),
        ("a.csv", "a.wav,hello\nb.wav,text\nc.wav,bye\n", "no header row"),
        ("a.csv", "audio,slot:size,slot: size\n", "a.csv:1: the column 'slot:size' appears twice"),
        ("a.jsonl", '{"audio": "a.wav", "text": "a", "Text": "b"}', "a.jsonl:1: the key 'text' appears twice"),
        ("a.jsonl", '{"audio": "a.wav", "text": "a", "text": "b"}', "a.jsonl:1: .*the key 'text' appears twice"),
        ("a.srt", "stray words\n\n1\n00:00:01,000 --> 00:00:02,000\nhi\n", "a.srt:1: text precedes"),
    ],
)
def test_ambiguous_input_is_refused_with_its_line(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_texts(write(name, content))


def test_slot_columns_keep_signs_and_other_slots(write):
    listed = '"[{""name"": ""n"", ""value"": 2}, {""name"": ""room"", ""value"": ""hall""}]"'
    path = write("a.csv", f"audio,slots,slot:n\na.wav,{listed},2\nb.wav,{listed},'-8\n")
    slots = [{slot.name: slot.value for slot in row.slots} for row in read_rows(path)]
    assert slots == [{"n": 2, "room": "hall"}, {"n": "-8", "room": "hall"}]


def test_user_fields_survive_split_and_export(write, record, tmp_path):
    annotations = {"gloss": {"fr": "eau"}, "document": "p. 3", "note": None, "intent": "x"}
    annotations["slots"] = [{"name": "n", "value": 1, "start": 0.5}]
    rows = [{"id": str(index), "audio": record(f"{index}.wav", 0.1).name, **annotations} for index in range(4)]
    path = write("all.jsonl", format_lines(rows))
    parts = split_corpus(path, tmp_path / "parts", {"dev": 0.25})
    written = [json.loads(line) for part in parts for line in part.read_text().splitlines()]
    assert sorted(written, key=lambda row: row["id"]) == [row | {"audio": f"../{row['audio']}"} for row in rows]
    original = next(read_rows(path))
    for toolkit in ("nemo", "lhotse"):
        export_corpus(path, output := tmp_path / f"{toolkit}.jsonl", toolkit)
        row = next(read_rows(output))
        assert (row.user_fields, row.intent, row.slots) == (original.user_fields, "x", original.slots)
    (row,) = read_rows(write("a.csv", ",audio,gloss,gloss\n7,a.wav,water,eau\n"))
    assert row.user_fields == {"column_1": "7", "gloss": "water", "gloss_4": "eau"}


def test_default_ids_are_unique(write):
    rows = [{"audio": "a/x.wav", "channel": 0}, {"audio": "b/x.wav"}, {"audio": "a/x.wav", "channel": 1}]
    assert [row.id for row in read_rows(write("a.jsonl", format_lines(rows)))] == ["x", "b/x.wav", "x-channel1"]


def test_import_finds_recordings_and_keeps_ids_unique(write, record, tmp_path):
    audio = record("archive/disk1/talk.wav", 0.1)
    sources = [write(f"{name}/a.jsonl", '{"audio": "talk.wav", "slots": [{"Name": "n", "Value": 1}]}') for name in "xy"]
    sources.append(write("talk.srt.gz", gzip.compress(b"1\n0:01 --> 0:02\nhi\n")))
    import_corpora(sources, tmp_path / "all.jsonl", ReadOptions(audio_folder=tmp_path / "archive"))
    rows = list(read_rows(tmp_path / "all.jsonl"))
    assert ({row.audio for row in rows}, len({row.id for row in rows}), rows[0].slots[0].value) == ({audio}, 3, 1)


def test_two_different_transcripts_of_a_recording_are_refused(write, tmp_path):
    for name in ("a.wav", "a.lab", "a.txt"):
        write(name, name)
    with pytest.raises(InputError, match=r"a\.lab and .*a\.txt differ"):
        read_texts(tmp_path)


def test_cues_span_blank_lines(write):
    srt = "1\n00:00:01,000 --> 00:00:02,500\n<i>first half</i>\n\nsecond half\n\n2\n00:00:03,000 --> 00:00:04,000\n42\n"
    rows = read_rows(write("a.srt", srt), needs_audio=False)
    assert [(row.start, row.end, row.text) for row in rows] == [(1, 2.5, "first half second half"), (3, 4, "42")]
    vtt = (
        "WEBVTT\nKind: captions\n\nintro\n00:01.000 --> 00:02.000 align:start\n \n<v Ann>good<00:01.500><c> day</c>\n\n"
        "NOTE not\nspoken\n\nnext\n00:02.000 --> 00:03.000\ngood day\nto you\n"
    )
    assert [(cue.text, cue.speaker) for cue in read_cues(write("a.vtt", vtt))] == [
        ("good day", "Ann"),
        ("to you", None),
    ]


@pytest.mark.parametrize("speakers", [["1", "13"], ["ann", "ann-marie", "ann b"], ["a", "a+b", "a-b"]])
def test_kaldi_export_sorts_alike_by_id_and_by_speaker(write, tmp_path, speakers):
    rows = [
        {"id": speaker + suffix, "audio": "it's.wav", "speaker": speaker, "end": 1, "channel": channel}
        for speaker in speakers
        for channel, suffix in enumerate(("-z", "_0"))
    ]
    export_corpus(write("a.jsonl", format_lines(rows)), tmp_path / "kaldi", "kaldi")
    pairs = [line.split() for line in (tmp_path / "kaldi/utt2spk").read_text().splitlines()]
    assert pairs == sorted(pairs) == sorted(pairs, key=lambda pair: pair[::-1])
    assert {len(line.split()) for line in (tmp_path / "kaldi/segments").read_text().splitlines()} == {4}
    read = {(row.audio.name, row.speaker, row.channel) for row in read_rows(tmp_path / "kaldi")}
    assert read == {("it's.wav", row["speaker"].replace(" ", "_"), row["channel"]) for row in rows}


def test_other_readers_keep_every_token_and_channel(write):
    assert read_texts(write("a.conll", "# text = a O\nsee O\n#paris B-loc\n")) == ["see <loc #paris >"]
    for channels, expected in (("01", [0, 1]), ("123", [0, 1, 2])):
        path = write("a.stm", "".join(f"talk {channel} ann 0 1 hi\n" for channel in channels))
        assert [row.channel for row in read_rows(path, needs_audio=False)] == expected
    turn = '<Turn startTime="0" endTime="2"><Sync time="1"/>a<Sync time="1"/>b<Sync time="2"/>c</Turn>'
    assert read_texts(write("a.trs", f"<Trans><Section>{turn}</Section></Trans>")) == ["a b c"]
    rows = read_rows(write("a.tsv", "greet\thi\ngreet\thello there\n"), needs_audio=False)
    assert [(row.intent, row.text) for row in rows] == [("greet", "hi"), ("greet", "hello there")]


def test_overlap_index_agrees_with_pairwise_comparison():
    rng = random.Random(0)

    def draw_span():
        start = rng.uniform(0, 200)
        return AudioSpan(Path("a"), rng.choice([0, 1, None]), start, start + rng.expovariate(0.2), "")

    def is_shared(a, b):
        is_long = min(a.end, b.end) - max(a.start, b.start) >= min(a.end - a.start, b.end - b.start) / 2
        return is_long and (a.channel == b.channel or None in (a.channel, b.channel))

    index = OverlapIndex(spans := [draw_span() for _ in range(20)])
    for query in (draw_span() for _ in range(300)):
        assert bool(index.find_overlap(query)) == any(is_shared(query, span) for span in spans)
