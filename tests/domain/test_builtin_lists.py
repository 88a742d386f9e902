import json
import random
from datetime import datetime
from itertools import islice

import pytest
import soundfile
from typer.testing import CliRunner

import entendre
from entendre import InputError
from entendre.build import build
from entendre.cli.main import app
from entendre.domain.builtin_lists import compile_builtin_type
from entendre.domain.read import read_domain
from entendre.text.builtin_types import TYPE_NAMES, TypeSpec
from entendre.text.builtin_types.grammar import Parser
from entendre.text.builtin_types.type_rules import get_type_rules

REFERENCE_TIME = datetime(2027, 3, 10, 9)
DOMAIN = """
language: en
intents:
  Do:
    data:
      - sentences: ["call {phone}", "pay {amount}", "wake me [at] {clock} [{day}]", "wait {span}", "add {count}",
                    "floor {floor}", "gate {gate}", "code {code}"]
lists:
  phone: {builtin: digits, length: 10}
  code: {builtin: digits}
  amount: {builtin: money}
  clock: {builtin: time}
  day: {builtin: date}
  span: {builtin: duration}
  count: {builtin: number}
  floor: {builtin: ordinal}
  gate: {builtin: alphanumeric}
"""


@pytest.fixture(scope="module")
def types_model(tone_base, tmp_path_factory):
    directory = tmp_path_factory.mktemp("types")
    (directory / "domain.yaml").write_text(DOMAIN, encoding="utf-8")
    build(directory / "domain.yaml", directory / "model", str(tone_base))
    return entendre.load(directory / "model").customised(reference_time=REFERENCE_TIME)


def get_values(result):
    return {slot.name: slot.value for slot in result.slots}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("call 4155550123", {"phone": "4155550123"}),
        ("Call (415) 555-0123.", {"phone": "4155550123"}),
        ("pay $42.50", {"amount": {"amount": 42.5, "currency": "USD"}}),
        ("pay -$3", {"amount": {"amount": -3, "currency": "USD"}}),
        ("wake me at quarter to eight", {"clock": "07:45"}),
        ("Wake me at 6:05 p.m. on Monday", {"clock": "18:05", "day": "2027-03-15"}),
        ("add −1,200.5", {"count": -1200.5}),
        ("add .5", {"count": 0.5}),
        ("code 20 1", {"code": "201"}),
        ("gate AC9", {"gate": "AC9"}),
        ("floor 32nd", {"floor": 32}),
    ],
)
def test_typed_values(types_model, text, expected):
    assert get_values(types_model.parse(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("call four one five um triple five oh one twenty three", {"phone": "4155550123"}),
        ("wake me at seven thirty tomorrow", {"clock": "07:30", "day": "2027-03-11"}),
        ("wait two and a half minutes", {"span": 150}),
        ("add negative eight", {"count": -8}),
        ("gate alpha c nine", {"gate": "AC9"}),
    ],
)
def test_spoken_values(types_model, say, text, expected):
    assert get_values(types_model.understand(say(text), 16_000)) == expected


@pytest.mark.parametrize("text", ["wake me at twenty five o'clock", "wake me at six on february thirtieth"])
def test_an_impossible_value_rejects_the_command(types_model, say, text):
    for result in (types_model.parse(text), types_model.understand(say(text), 16_000)):
        assert (result.intent, result.slots) == (None, ())
        assert "impossible value" in result.rejection_reason


@pytest.mark.parametrize("text", ["call 415555012", "gate closed", "pay 42"])
def test_words_of_another_type_are_rejected(types_model, text):
    assert types_model.parse(text).intent is None


def test_alternatives_differ_in_their_values(types_model, say):
    results = types_model.alternatives(say("add eighty"), 16_000, n=5)
    values = [get_values(result)["count"] for result in results if "count" in get_values(result)]
    assert values[:2] == [80, 8]
    assert len(set(values)) == len(values)


def test_streams_and_typed_text_are_readable_on_request(types_model, say):
    stream = types_model.stream(readable=True)
    events = [*stream.feed(say("pay forty two dollars fifty")), *stream.finish()]
    assert events[-1].text == types_model.parse("pay forty two dollars fifty", readable=True).text == "Pay $42.50."


def test_the_command_line_takes_reference_time_and_readable(types_model, say, tmp_path):
    soundfile.write(tmp_path / "a.wav", say("wake me at seven thirty on friday"), 16_000)

    def invoke_run(*options):
        return CliRunner().invoke(app, ["run", str(types_model.directory), str(tmp_path / "a.wav"), *options]).stdout

    record = json.loads(invoke_run("--reference-time", "2031-01-01T09:00", "--readable"))
    assert (record["text"], record["slots"][1]["value"]) == ("Wake me at 7:30 on Friday.", "2031-01-03")
    assert invoke_run("--readable", "--format", "tagged") == "Wake me <clock at 7:30 > <day on Friday. >\n"


@pytest.mark.parametrize("language", ["en", "fr", "de", "es", "ko"])
def test_the_parser_accepts_every_sentence_of_the_automaton(language):
    for type_spec in map(TypeSpec, set(TYPE_NAMES) - {"digits", "alphanumeric"}):
        automaton, rules = compile_builtin_type(type_spec, language), get_type_rules(language)
        assert automaton.state_count < 500
        for tokens in islice(automaton.sample_sentences(random.Random(0)), 20):
            parser = Parser(tokens[:-1])
            starts = [0, *parser.parse_node(rules.get_rule(f"{type_spec.name}_prefix"), 0)]
            assert any(len(parser.text) in parser.parse_node(rules.get_type(type_spec), at) for at in starts), tokens


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("{builtin: tmie}", "'tmie' is not a built-in type.*time"),
        ("{builtin: time, length: 4}", "length applies to digits and alphanumeric"),
        ("{builtin: digits, length: four}", "length must be an integer from 1 to 40"),
        ("{builtin: digits, length: 0}", "length must be an integer from 1 to 40"),
    ],
)
def test_a_wrong_definition_is_reported_with_its_line(tmp_path, definition, message):
    path = tmp_path / "domain.yaml"
    path.write_text(DOMAIN.replace("{builtin: money}", definition), encoding="utf-8")
    with pytest.raises(InputError, match=f"domain.yaml:11: .*{message}"):
        read_domain(path)


@pytest.mark.parametrize(
    ("language", "definition", "text", "expected"),
    [
        ("tr", "{values: [Irmak İncir]}", "ırmak incir", "Irmak İncir"),
        ("en", "{range: {from: -10, to: 10}}", "–8", -8),
        ("en", "{range: {from: -10, to: 10}}", "negative eight", -8),
        ("de", "{range: {from: 0, to: 1000, step: 100}}", "hundert", 100),
        ("de", "{range: {from: 0, to: 1000, step: 100}}", "1.000", 1000),
        ("fr", "{builtin: number}", "10 000", 10_000),
    ],
)
def test_lists_follow_the_conventions_of_their_language(model_of, language, definition, text, expected):
    intents = "intents: {Do: {data: [{sentences: ['do {item}']}]}}"
    model = model_of(f"language: {language}\n{intents}\nlists: {{item: {definition}}}", language=language)
    assert get_values(model.parse(f"do {text}")) == {"item": expected}
