import numpy as np
import pytest

from entendre.acoustic.hmm.lexicon import Lexicon, format_lexicon, read_lexicon
from entendre.acoustic.hmm.tree import RESERVED_PHONES, SILENCE
from entendre.acoustic.hmm.units import HmmUnits
from entendre.errors import InputError
from entendre.text.tags import CLOSE
from entendre.training.hmm.tying import monophone_tree


def test_common_lexicon_formats_are_read_in_any_letter_case_and_written_back(tmp_path):
    path = tmp_path / "words.dic"
    path.write_text(
        ";;; about\nREAD  R IY D\nREAD(2) R EH D # past\nRead R IY D\n\ncafé\t0.99\t0.1\tk a f e\n", "utf-8"
    )
    lexicon = read_lexicon(path)
    assert lexicon.pronounce("rEaD") == [("R", "IY", "D"), ("R", "EH", "D")]
    assert lexicon.pronounce("café") == [("k", "a", "f", "e")]
    assert not lexicon.pronounce("about")
    path.write_text(format_lexicon(lexicon), "utf-8")
    assert read_lexicon(path) == lexicon


@pytest.mark.parametrize(
    ("text", "message"), [("yes Y EH S\nno\n", r"words.dic:2: 'no' has no phones"), ("", "no entries")]
)
def test_a_bad_lexicon_is_refused_by_place(tmp_path, text, message):
    (tmp_path / "words.dic").write_text(text)
    with pytest.raises(InputError, match=message):
        read_lexicon(tmp_path / "words.dic")


@pytest.mark.parametrize(
    ("kind", "word", "phones"),
    [("letters", "L'ɛ́tê", "l ɛ́ t ê"), ("phones", "좍", "C w a k"), ("half-syllables", "좍", "Cw ak")],
)
def test_units_without_a_lexicon(kind, word, phones):
    assert Lexicon(kind).pronounce(word) == [tuple(phones.split())]


@pytest.fixture
def units():
    return HmmUnits(Lexicon("letters"), [*RESERVED_PHONES, "e", "t"], monophone_tree(6), np.zeros(12), np.zeros(12))


def states_of(units, word):
    return [units.topology.pieces.index(symbol) for symbol in units.spell(word)[0]]


def test_unheard_letters_fall_back_and_marks_are_silent(units):
    assert units.spell("été") == units.spell("ete")
    assert units.write(states_of(units, "tex")) == "te<unknown>"
    assert units.spell("xyt") == []
    assert units.spell(CLOSE) == [""]


def test_phone_spans_keep_doubled_phones_apart_and_leave_out_pauses(units):
    path = [SILENCE, *np.repeat(states_of(units, "ett"), 2), SILENCE]
    assert units.phone_spans(path) == [("e", 1, 7), ("t", 7, 13), ("t", 13, 19)]
    assert units.phone_spans([]) == []
