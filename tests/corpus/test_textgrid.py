import pytest
from praatio.textgrid import openTextgrid

from entendre.corpus import read_rows
from entendre.corpus.formats.textgrid import _parse_file, textgrid_text
from entendre.corpus.formats.tiers import Interval
from entendre.errors import InputError

SHORT = """File type = "ooTextFile"
Object class = "TextGrid"

-0.5 3 <exists> 2 ! a comment with 2 "tokens"
"IntervalTier" "speech" -0.5 3 5
-0.5 5e-05 "early"
5e-05 1 ""
1 1.5 ""
1.5 2 " next item [laughs] ""xmin = 3""
and on! "
2 3 ""
"TextTier" "beats" -0.5 3 2
0.25 ""
2.5 "b"
"""


def list_contents(path):
    return [
        (tier.name, tier.start, tier.end, [interval[:3] for interval in tier.intervals])
        for tier in _parse_file(path).tiers
    ]


def test_exponents_negative_times_and_labels_that_look_like_keys(write):
    rows = read_rows(write("a.TextGrid", SHORT), needs_audio=False)
    assert [(row.start, row.end, row.text) for row in rows] == [
        (0, 5e-05, "early"),
        (1.5, 2, 'next item [laughs] "xmin = 3" and on!'),
    ]


def test_a_copy_keeps_every_interval_and_point(write):
    original = write("a.TextGrid", SHORT)
    copy = write("b.TextGrid", textgrid_text({"new": [Interval(1, 2, "word")]}, 3, original))
    new_tier = ("new", -0.5, 3, [(-0.5, 1, ""), (1, 2, "word"), (2, 3, "")])
    assert list_contents(copy) == [*list_contents(original), new_tier]
    assert list_contents(copy)[1] == ("beats", -0.5, 3, [(0.25, 0.25, ""), (2.5, 2.5, "b")])


def test_praatio_reads_a_tiny_time(write):
    path = write("a.TextGrid", textgrid_text({"new": [Interval(5e-05, 2, "word")]}, 10, None))
    assert tuple(openTextgrid(str(path), False).getTier("new").entries[0]) == (5e-05, 2, "word")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SHORT.replace('1 1.5 ""', '1 ""'), ":8: .*expected a number"),
        (SHORT[:-5], "end of the file"),
        (SHORT + "3", "more"),
    ],
)
def test_damage_is_located(write, text, message):
    with pytest.raises(InputError, match=message):
        list(read_rows(write("a.TextGrid", text), needs_audio=False))
