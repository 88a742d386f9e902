import gzip
import json
import random
import shutil
from pathlib import Path

import pytest

from entendre.corpus import ReadOptions, read_rows
from entendre.errors import InputError, LimitError

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def samples(tmp_path, record):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    for name in ("talk.wav", "field tape.wav", "portmedia.wav"):
        record(name, channels=2)
    return tmp_path


def timed(path, **choices):
    return [(row.start, row.stop, row.speaker, row.text) for row in read_rows(path, **choices)]


def texts(path, **options):
    return [row.text for row in read_rows(path, needs_audio=False, options=ReadOptions(**options))]


def test_elan_joins_subdivisions_and_finds_a_recording_linked_on_another_machine(samples):
    assert timed(samples / "talk.eaf", tiers=["tx@*"]) == [(0.5, 2, "Ama", "ngá mwásí"), (3, 4.25, "Bo", "ó mísi")]
    row = next(read_rows(samples / "talk.eaf", tiers=["tx@B"]))
    assert (row.id, row.audio.name, row.source_location) == ("talk-0003000", "field tape.wav", f"{samples}/talk.eaf:23")


@pytest.mark.parametrize(("tiers", "message"), [([], "ref@A, tx@A, tx@B.*--tier"), (["tx@C"], "no tier 'tx@C'")])
def test_a_tier_is_never_guessed(samples, tiers, message):
    with pytest.raises(InputError, match=message):
        timed(samples / "talk.eaf", tiers=tiers)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_textgrid(samples, write, encoding):
    path = write("talk.TextGrid", (SAMPLES / "talk.TextGrid").read_text("utf-8").replace("\n", "\r\n"), encoding)
    assert timed(path) == [(1, 2.5, None, '그가 "네" 했다')]


def test_transcriber_keeps_an_entity_whole_and_leaves_overlap_out(samples):
    assert timed(samples / "news.trs") == [
        (1, 2, "Zoé", "voilà"),
        (2, 4.5, "Zoé", "avec <pers Jean Dupont >"),
        (4.5, 6, "Zoé", "à <loc Lyon >"),
        (8, 9, "Paul", "merci"),
    ]


def test_xml_follows_its_declared_encoding(write):
    text = (SAMPLES / "news.trs").read_text("utf-8")
    assert texts(write("old.trs", text.replace("UTF-8", "ISO-8859-1"), "latin-1"))[0] == "voilà"
    with pytest.raises(InputError, match=r"wrong\.trs:4: .*encoding"):
        texts(write("wrong.trs", text, "latin-1"))


@pytest.mark.parametrize("suffix", ["trs", "eaf", "xml"])
def test_xml_entities_and_deep_nesting_are_refused(write, suffix):
    local = write("local.txt", "words")
    for definition in ('"words"', f'SYSTEM "{local.as_uri()}"'):
        with pytest.raises(InputError, match="never expanded"):
            texts(write(f"a.{suffix}", f"<!DOCTYPE Trans [<!ENTITY e {definition}>]><Trans>&e;</Trans>"))
    with pytest.raises(LimitError):
        texts(write(f"b.{suffix}", "<a>" * 2000 + "</a>" * 2000))


def test_media_full_relax_and_cut(samples):
    (row,) = read_rows(samples / "media.xml")
    assert row.text == "je v veux <nombre-chambre deux > <chambre-type chambres doubles > merci"
    assert (row.audio.name, row.channel, row.start, row.end, row.speaker) == ("talk.wav", 1, 3, 7, "Léa")
    assert [(slot.value, slot.heard) for slot in row.slots] == [("2", "deux"), ("double", "chambres doubles")]
    assert timed(samples / "media.xml", options=ReadOptions(labels="relax", cut_turns=True)) == [
        (3, 4, "Léa", "je v veux <nombre deux >"),
        (4, 7, "Léa", "<chambre-type chambres doubles > merci"),
    ]


def test_portmedia_keeps_the_users_turns(samples, write):
    (row,) = read_rows(samples / "portmedia.xml")
    assert (row.text, row.channel, row.slots[0].value) == ("euh <nb-billets-enfant trois places > merci", 0, "3")
    names = write("names.csv", "full,relax\nnb-*,nb\nnb-billets*,nb-billets\n")
    assert texts(samples / "portmedia.xml", labels=str(names)) == ["euh <nb-billets trois places > merci"]


def test_medias_second_dialect_takes_its_channel_from_a_table(samples, write):
    text = (SAMPLES / "portmedia.xml").read_text("utf-8").replace("compère 3", "w1").replace("Marc", "s7")
    write("channels.csv", "R,talk\n")
    (row,) = read_rows(write("talk_HC.xml", text))
    assert (row.audio.name, row.speaker, row.channel) == ("talk.wav", "s7", 1)


def test_quaero_is_simplified_as_in_the_paper():
    assert texts(SAMPLES / "quaero.txt") == [
        "&oh-la <pers Olivier > %% *c' <amount 3 ans >",
        "le <func président > <pers Emmanuel Macron >",
    ]


def test_hipe():
    assert texts(SAMPLES / "hipe.tsv") == ["<pers M . Ilg > # \\>", "<loc Paris > <loc Lyon >"]
    assert texts(SAMPLES / "hipe.tsv", labels="NE-FINE-LIT")[1] == "<loc.adm Paris > <loc.adm Lyon >"


@pytest.mark.parametrize("labels", ["I-P I-P B-P O I-L", "B-P I-P B-P O B-L", "B-P E-P S-P O S-L"])
def test_conll_schemes(write, labels):
    lines = [f"{word} NN {label}\n" for word, label in zip("abcde", labels.split(), strict=True)]
    path = write("train.txt", f"-DOCSTART- -X- O\n\n{''.join(lines)}\nf NN O\n")
    assert texts(path) == ["<P a b > <P c > d <L e >", "f"]


def test_slurp():
    first, second = read_rows(SAMPLES / "slurp.jsonl", needs_audio=False)
    assert (first.id, second.id, first.intent) == ("talk", "other", "alarm_set")
    assert (first.text, first.slots[0].value) == ("wake me at <time Eight >", "eight")
    assert len(texts(SAMPLES / "slurp.jsonl", format="slurp-text")) == 1


def test_stm(samples):
    assert timed(samples / "talk.stm") == [(0.5, 2, "ann", "um hello there \\<pers"), (4, 5.5, "bob", "bye")]
    assert [row.channel for row in read_rows(samples / "talk.stm")] == [0, 1]


def test_nemo(samples):
    assert timed(samples / "nemo.json") == [(1.5, 3.5, "12", "hi"), (4, 5, None, "bye")]
    assert [row.id for row in read_rows(samples / "nemo.json")] == ["talk", "talk-0004000"]


def test_lhotse_times_count_from_the_cut(samples, write):
    assert timed(samples / "cuts.jsonl") == [(2.5, 3.5, "ann", "hi")]
    cut = json.loads((SAMPLES / "cuts.jsonl").read_text())
    write("x_recordings.json.gz", gzip.compress(json.dumps([cut["recording"]], indent=2).encode()))
    (row,) = read_rows(write("x_supervisions.json.gz", gzip.compress(json.dumps(cut["supervisions"]).encode())))
    assert (row.audio, row.start, row.channel) == (samples / "talk.wav", 0.5, 1)


def test_kaldi_finds_paths_from_the_recipes_folder(tmp_path, write, record):
    audio = record("wav/a b.wav")
    write("data/train/wav.scp", "rec wav/a b.wav\n")
    write("data/train/segments", "u1 rec 0.5 2\nu2 rec 3 -1\n")
    write("data/train/text", "u1 hello there\nu2\n")
    write("data/train/utt2spk", "u1 ann\nu2 bob\n")
    assert timed(tmp_path / "data/train") == [(0.5, 2, "ann", "hello there"), (3, None, "bob", "")]
    assert next(read_rows(tmp_path / "data/train")).audio == audio


def test_a_command_is_named_and_never_run(tmp_path, write):
    command = f"touch {tmp_path}/ran"
    cut = (SAMPLES / "cuts.jsonl").read_text().replace('"file"', '"command"').replace("talk.wav", command)
    for path in (write("kaldi/wav.scp", f"a a.wav\nb {command} |\n"), write("cuts.jsonl", f"\n{cut}")):
        with pytest.raises(InputError, match=rf"{path.name}:2: .*command, which is never run"):
            list(read_rows(path))
    assert not (tmp_path / "ran").exists()


def test_common_voice_has_unbalanced_quotes(tmp_path, write):
    path = write(
        "dev.tsv", 'client_id\tpath\tsentence_id\tsentence\tsegment\nc1\ta.mp3\t9\t"Oui\t\nc2\tb.mp3\t8\tnon\t\n'
    )
    rows = [(row.speaker, row.audio, row.text) for row in read_rows(path)]
    assert rows == [("c1", tmp_path / "clips/a.mp3", '"Oui'), ("c2", tmp_path / "clips/b.mp3", "non")]


def test_a_folder_gives_annotations_then_recordings_with_their_text(tmp_path, write, record):
    for name in ("talk.wav", "a/one.wav", "b/one.wav", "two.flac", "._two.flac"):
        record(name)
    write("two.txt", "deux\r\nmots\r\n")
    shutil.copy(SAMPLES / "talk.TextGrid", tmp_path)
    assert [(row.id, row.text) for row in read_rows(tmp_path)] == [
        ("talk-0001000", '그가 "네" 했다'),
        ("two", "deux mots"),
        ("a/one.wav", None),
        ("b/one.wav", None),
    ]
    assert [(row.id, row.text) for row in read_rows(tmp_path, audio_only=True)][:2] == [("talk", None), ("two", None)]


def test_recordings_can_be_in_another_folder(tmp_path, record):
    audio = record("S0272/disk1/TALK.wav")
    with pytest.raises(InputError, match=r"media\.xml:4: the recording 'talk' is not in"):
        list(read_rows(SAMPLES / "media.xml"))
    assert next(read_rows(SAMPLES / "media.xml", options=ReadOptions(audio_folder=tmp_path))).audio == audio


PIECES = [
    b"",
    b"\n",
    b'"',
    b"<",
    b">",
    b"\t",
    b" ",
    b"-1",
    b"nan",
    b"1e999",
    b"null",
    b"[]",
    b"{}",
    b"\xff",
    b"\\u0000",
    b"/",
]


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir()))
def test_a_damaged_file_gives_rows_or_our_own_error(samples, sample, rounds=150):
    rng, path = random.Random(0), samples / sample
    whole = path.read_bytes()
    for _ in range(rounds):
        damaged = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            at, origin = rng.randrange(len(whole)), rng.randrange(len(whole))
            damaged[at : at + rng.choice([0, 1, 3, 12, 60])] = rng.choice([*PIECES, whole[origin : origin + 20]])
        path.write_bytes(damaged)
        errors = []
        rows = list(read_rows(path, needs_audio=False, tiers=["*"], on_error=errors.append))
        assert all(row.id for row in rows)
        assert all(str(error).startswith(str(path)) and "\n" not in str(error) for error in errors)
