"""Entries that cannot be told apart, fractions, and the limits on a domain's size."""

import pytest

from entendre import InputError
from entendre.acoustic.ctc import CtcUnits
from entendre.domain.compile import compile_domain
from entendre.domain.read import read_domain
from entendre.errors import LimitError

HEADER = "intents: {Pick: {data: [{sentences: ['pick {item}']}]}}\nlists:\n  item:\n"


@pytest.fixture
def compile_text(tmp_path):
    def compile_file(text):
        (tmp_path / "d.yaml").write_text(text, encoding="utf-8")
        return compile_domain(read_domain(tmp_path / "d.yaml"))

    return compile_file


def format_domain(*entries):
    return HEADER + "    values:\n" + "".join(f"      - {entry}\n" for entry in entries)


@pytest.mark.parametrize(
    "entries",
    [
        ("B", "B*"),
        ("Gate 2", "gate two"),
        ("St Ives", "Saint Ives"),
        ("{in: (big|large), out: 1}", "{in: large, out: 2}"),
    ],
)
def test_entries_that_cannot_be_told_apart_are_refused(compile_text, entries):
    with pytest.raises(InputError, match=r"d\.yaml:6: .*d\.yaml:5\) cannot be told apart"):
        compile_text(format_domain(*entries))


@pytest.mark.parametrize("entries", [("5", ".5"), ("5", "−5"), ("C", "C#"), ("C", "C++")])
def test_a_sign_or_symbol_is_spoken_or_the_list_is_refused(model_of, entries):
    try:
        model = model_of(format_domain(*entries))
    except InputError as error:
        assert "cannot be told apart" in str(error)
    else:
        assert [model.parse(f"pick {entry}").slots[0].value for entry in entries] == list(entries)


def test_a_rhino_slot_is_checked_too(compile_text):
    with pytest.raises(InputError, match="cannot be told apart"):
        compile_text("context:\n  expressions: {pick: [$item:item]}\n  slots: {item: [Gate 2, gate two]}\n")


@pytest.mark.parametrize("entries", [("Café", "Room #7"), ("Room #a", "Room #b"), ("in: Room #7",)])
def test_a_value_that_yaml_cuts_at_a_hash_is_refused(compile_text, entries):
    with pytest.raises(InputError, match=r'write "Room #[7b]" in quotes'):
        compile_text(format_domain(*entries))


def test_only_entries_that_sound_alike_and_differ_in_value_are_reported(compile_text, caplog):
    entries = ["Jon", "Ann # 1st", "John", "Anne", "red #warm", "road", "'Room #7'", "'Room #8'"]
    contexts = ["{in: roof, out: 1, context: {domain: fan}}", "{in: roof, out: 2, context: {domain: light}}"]
    compile_text(format_domain(*entries, *contexts, "Ray", "{in: Rey, out: Ray}"))
    assert [message.split("'")[3:6:2] for message in caplog.messages] == [["John", "Jon"], ["Anne", "Ann"]]


def test_halves_are_read_as_fractions(model_of):
    model = model_of(HEADER + "    range: {from: -3, to: 30, fractions: halves}\n")
    texts = ("twenty four and a half", "twenty four point five", "minus two and a half")
    assert [model.parse(f"pick {text}").slots[0].value for text in texts] == [24.5, 24.5, -2.5]


@pytest.mark.parametrize("body", ["<R> <R>", "<R><R>", "(<R>|<R> x)", "[<R>] [<R>]", "(<R>;<R>)"])
def test_rules_that_double_at_each_level_are_refused(compile_text, body):
    rules = "".join(f"  r{level + 1}: '{body.replace('R', f'r{level}')}'\n" for level in range(25))
    with pytest.raises(LimitError, match=r"d\.yaml:1: with its rules written out"):
        compile_text(f"intents: {{Go: {{data: [{{sentences: [<r25>]}}]}}}}\nexpansion_rules:\n  r0: go\n{rules}")


@pytest.mark.parametrize("field", ["step: 1e-999999", "multiplier: 1e999999999", "step: nan", "step: inf"])
def test_an_extreme_number_in_a_range_is_refused(compile_text, field):
    with pytest.raises(InputError, match=r"d\.yaml:4: .* is not a number"):
        compile_text(HEADER + f"    range: {{from: 1, to: 100, {field}}}\n")


def test_a_final_sigma_and_a_modifier_apostrophe_are_spelt_with_their_common_forms():
    units = CtcUnits([None, *"τισпять'"], blank=0)
    assert [units.spell(word) for word in ("τις", "пʼять")] == [["τισ"], ["п'ять"]]


@pytest.mark.parametrize("order", [1, -1])
def test_literal_words_win_over_the_same_words_from_a_list(model_of, order):
    intents = ["Ask: {data: [{sentences: ['fans {state}']}]}", "Stop: {data: [{sentences: [fans off]}]}"][::order]
    model = model_of("lists: {state: {values: [on, off]}}\nintents:\n  " + "\n  ".join(intents))
    assert [model.parse(text).intent for text in ("fans off", "fans on")] == ["Stop", "Ask"]
