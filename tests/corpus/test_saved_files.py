"""Files as people save them give the same rows as clean ones."""

import json
import lzma
import tracemalloc
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from entendre.corpus import Row, read_rows, write_manifest
from entendre.errors import InputError, LimitError
from entendre.io.files import read_text
from entendre.io.outputs import open_output
from entendre.io.yaml_file import read_yaml

CSV = "audio,start,end,text\n내 말.wav,1.5,62.25,café\n"
MANIFEST = '{"audio": "내 말.wav", "start": 1.5, "end": 62.25, "text": "café"}\n'


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", "\ufeff" + CSV.replace("\n", "\r\n\r\n")),
        ("a.csv", decomposed(CSV).replace("\n", "\r")),
        ("a.csv", "sep=;\nMy audio, 2020;;;\n;;;\nFile Name;Start (s);END;Transcript\n내 말.wav;1,5;62,25;café\n;;;\n"),
        ("a.csv", '"audio", "start", "end", "text"\n"내 말.wav", "1,5", "0:01:02.25", "café" \n'),
        ("a.tsv", CSV.replace(",", "\t")),
        ("a.jsonl", MANIFEST),
        ("a.jsonl", "\ufeff\n" + MANIFEST.replace("text", "Text").replace("\n", "\r\n\n")),
        ("a.txt", json.dumps(json.loads(decomposed(MANIFEST)))),
        ("a.json", json.dumps([json.loads(MANIFEST)], indent=2)),
        ("a.jsonl.xz", lzma.compress(MANIFEST.encode())),
    ],
)
@pytest.mark.parametrize("on_disk", [str, decomposed])
def test_same_row(write, name, content, on_disk):
    audio = write(on_disk("내 말.wav"), b"")
    (row,) = read_rows(write(name, content))
    assert (row.id, row.start, row.end, row.text) == ("내 말", 1.5, 62.25, "café")
    assert row.audio.samefile(audio)


def test_windows_paths_and_quotations_in_a_tsv(write):
    audio = write("clips/a.wav", b"")
    first, second = read_rows(write("a.tsv", 'audio\ttext\nclips\\a.wav\t"Yes," he said\nb.wav\t"a ""b"""\n'))
    assert (first.audio, first.text, second.text) == (audio, '"Yes," he said', 'a "b"')


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "audio,text\na.wav,café\n".encode("cp1252"), "a.csv:2: not UTF-8"),
        ("a.csv", "a.wav,hello\n", "no header row"),
        ("a.csv", "audio,text,Text\n", "a.csv:1: the column 'text' appears twice"),
        ("a.csv", "audio,text\na.wav,yes, please\n", "a.csv:2: has 3 cells"),
        ("a.csv", 'audio,text\na.wav,"yes\nb.wav,no\n', "a.csv:2: a quotation mark"),
        ("a.csv", 'audio,end\na.wav,"1,234"\n', "a.csv:2: .*decimal or a thousands"),
        ("a.jsonl", MANIFEST + "{oops\n", "a.jsonl:2: not valid JSON"),
        ("a.jsonl", "[" * 100_000, "not valid JSON"),
        ("a.jsonl", '{"audio": "a.wav", "start": "soon"}', "a.jsonl:1: \"start\" is 'soon'"),
        ("a.jsonl", '{"audio": "a.wav", "start": 3, "end": 2}', "not after the start"),
        ("a.jsonl", '{"text": "hi"}', 'no "audio"'),
        ("a.jsonl.gz", "not gzip", "cannot be read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_cause_is_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        list(read_rows(write(name, content)))


text = st.text(st.characters(exclude_categories=["Cs"]), min_size=1).map(
    lambda text: unicodedata.normalize("NFC", text)
)
word = st.text('aé한"\\ \u2028').map("a{}z".format)
value = word | st.integers() | st.booleans() | st.lists(word)
slot_list = st.lists(st.fixed_dictionaries({"name": word, "value": value}, optional={"heard": word}), max_size=2)
fields = st.fixed_dictionaries(
    {"id": word},
    optional={
        "start": st.floats(0, 10),
        "end": st.floats(11, 1e6),
        "channel": st.integers(0, 3),
        "text": text,
        "intent": st.none() | word,
        "slots": st.dictionaries(word, value, max_size=2) | slot_list,
    },
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(fields, max_size=3))
def test_a_manifest_survives_writing_and_reading(tmp_path, rows):
    rows = [Row(audio=tmp_path / "clips/a b.wav", **row) for row in rows]
    write_manifest(rows, path := tmp_path / "lists/m.jsonl.gz")
    for written, read in zip(rows, read_rows(path), strict=True):
        assert (read.slots, read.states_intent) == (written.slots, written.states_intent)
        assert read.model_dump() | {"audio": read.audio.resolve()} == written.model_dump()
    assert read_text(path).count('"audio": "../clips/a b.wav"') == len(rows)


def test_a_manifest_streams(write):
    path = write(
        "big.jsonl", "".join(f'{{"audio": "a.wav", "id": "{n}", "text": "{"x" * 500}"}}\n' for n in range(4000))
    )
    tracemalloc.start()
    count = sum(1 for _ in read_rows(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 4000
    assert peak < path.stat().st_size / 4


def test_a_failed_write_keeps_the_earlier_file(write):
    path = write("out.txt", "earlier")
    with pytest.raises(KeyboardInterrupt), open_output(path) as file:
        file.write("half")
        raise KeyboardInterrupt
    assert [other.read_text() for other in path.parent.iterdir()] == ["earlier"]


def test_a_redirected_stream_is_added_to_and_not_replaced(write):
    path = write("log.txt", "earlier ")
    with path.open("a") as redirected, open_output(f"/dev/fd/{redirected.fileno()}") as file:
        file.write("later")
    assert path.read_text() == "earlier later"


def test_yaml_scalars_stay_text_and_know_their_line(write):
    document = read_yaml(write("a.yaml", "\ufeffbase: &b {x: on}\r\nmore:\r\n  <<: *b\r\n  y: [007, no]\r\n"))
    assert document["more"] == {"x": "on", "y": ["007", "no"]}
    assert document["more"]["y"][0].source_location.endswith("a.yaml:4")


def test_yaml_pasted_from_a_page_or_typed_with_tabs(write):
    assert read_yaml(write("a.yaml", "a:\n\xa0\xa0b:\xa010\xa0%\n")) == {"a": {"b": "10\xa0%"}}
    with pytest.raises(InputError, match=r"a\.yaml:2: .*not tabs"):
        read_yaml(write("a.yaml", "a:\n\tb: c\n"))


def test_yaml_limits(write):
    aliases = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    for content in (aliases, "[" * 1000 + "]" * 1000):
        with pytest.raises(LimitError):
            read_yaml(write("a.yaml", content))


@settings(derandomize=True, deadline=None, database=None, max_examples=200, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.sampled_from(["a", ": ", "- ", "\n", " ", "[", "]", "{", "}", "&x ", "*x", "<<", "---", '"', "? ", "\x07"])
    )
)
def test_any_yaml_gives_a_value_or_our_own_error(write, pieces):
    try:
        assert isinstance(read_yaml(path := write("a.yaml", "".join(pieces))), dict | list | str | None)
    except InputError as error:
        assert str(error).startswith(str(path))
