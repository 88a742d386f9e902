import random
from itertools import islice

import hassil
import pytest
import yaml
from hypothesis import HealthCheck, given, settings, strategies

import entendre
from entendre import InputError
from entendre.domain.compile import compile_domain
from entendre.domain.read import read_domain
from entendre.errors import LimitError


def hassil_domain(*sentences, rest=""):
    listed = "".join(f'          - "{sentence}"\n' for sentence in sentences)
    return f"language: en\nintents:\n  Do:\n    data:\n      - sentences:\n{listed}{rest}"


def values(result):
    return {slot.name: slot.value for slot in result.slots}


def test_templates_match_what_hassil_matches(model_of):
    text = hassil_domain(
        "[un]lock [the] {door}",
        "what('s| is) (in;on;<that>) there",
        "<polite> dim[mer] {0..20,5:level}",
        rest="expansion_rules:\n  that: (this|that) [one]\n  polite: '[kindly]'\n"
        "lists:\n  door:\n    values: [gate, {in: (back|rear) door, out: back}]\n",
    )
    model, reference = model_of(text), hassil.Intents.from_dict(yaml.safe_load(text))
    sentences = [
        *("lock gate", "unlock the rear door", "relock the gate", "lock gate the", "lock back"),
        *("what's on this one in there", "what is that in on there", "what is in on there", "what in on this there"),
        *("dim 15", "kindly dimmer five", "dim 7", "dim 25", "dim"),
    ]
    matches = [hassil.recognize(sentence, reference) for sentence in sentences]
    assert 4 < sum(map(bool, matches)) < len(sentences)
    for sentence, match in zip(sentences, matches, strict=True):
        result = model.parse(sentence)
        assert bool(result.intent) == bool(match), sentence
        assert values(result) == ({name: entity.value for name, entity in match.entities.items()} if match else {})


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Studio B-12", "studio b twelve"),
        ("Café Léon", "cafe leon"),
        ("zorblatt", "zor blatt"),
        ("007", "zero zero seven"),
        ("Dr. No 2.5", "doctor no two point five"),
        ("R&D", "r and d"),
        ("off", "off"),
        ("no", "no"),
    ],
)
def test_a_value_is_matched_as_spoken_and_returned_as_written(model_of, say, written, said):
    model = model_of(
        hassil_domain("go to {place}", rest=f"lists:\n  place:\n    values:\n      - hall\n      - {written}\n")
    )
    assert values(model.understand(say(f"go to {said}"), 16_000)) == {"place": written}


def test_synonyms_share_a_value_and_keep_their_words(tone_model, say):
    model = entendre.load(tone_model)
    rooms = [model.understand(say(f"turn on the {room} light"), 16_000).slots[1] for room in ("lounge", "living room")]
    assert [(slot.value, slot.heard) for slot in rooms] == [("living room", "lounge"), ("living room", "living room")]


def test_ranges_return_numbers(model_of):
    model = model_of(
        hassil_domain(
            "heat to {heat}",
            "lower by {drop}",
            "count {0..2000:count}",
            rest="lists:\n  heat: {range: {from: -5, to: 30, fractions: halves}}\n"
            "  drop: {range: {from: 10, to: 50, step: 10, multiplier: -1}}\n",
        )
    )
    assert values(model.parse("heat to 20.5")) == {"heat": 20.5}
    assert values(model.parse("heat to -3")) == {"heat": -3}
    assert values(model.parse("lower by twenty")) == {"drop": -20}
    assert values(model.parse("count a hundred and five")) == {"count": 105}
    assert values(model.parse("count fifteen hundred")) == {"count": 1500}
    assert model.parse("lower by 25").intent is None


@pytest.mark.parametrize("template", ["enter {0..99:first} [{0..99:second}]", "enter [{0..99:second}] {0..99:first}"])
def test_a_number_is_not_split_where_two_would_fit(model_of, say, template):
    model = model_of(f"intents: {{Enter: {{data: [{{sentences: ['{template}']}}]}}}}")
    for result in (model.parse("enter ninety four"), model.understand(say("enter ninety four"), 16_000)):
        assert [(slot.name, slot.value) for slot in result.slots] == [("first", 94)]
        assert result.slots[0].confidence > 0.9


def test_fixed_slots_skip_words_and_contexts(model_of):
    model = model_of("""
language: en
skip_words: [could you]
intents:
  Open:
    data:
      - sentences: ["open {name}", "open {name} {how}"]
        slots: {how: fully, code: 007, level: 3}
        requires_context: {domain: cover}
lists:
  how: {values: [halfway]}
  name:
    values:
      - {in: blinds, out: cover.1, context: {domain: cover}}
      - {in: lamp, out: light.1, context: {domain: light}}
""")
    assert values(model.parse("could you open blinds")) == {
        "name": "cover.1",
        "how": "fully",
        "code": "007",
        "level": 3,
    }
    assert [slot.value for slot in model.parse("open blinds halfway").slots if slot.name == "how"] == ["halfway"]
    assert model.parse("open lamp").intent is None


def test_rhino_context(model_of):
    model = model_of("""
context:
  expressions:
    move:
      - "@polite [go, move] (to) (the) $pv.SingleDigitOrdinal:floor floor"
    fan:
      - "fan [$state:state, $pv.Percent:speed]"
      - "gate $pv.Alphabetic:row $pv.TwoDigitInteger:seat"
  slots:
    state: [on, off]
  macros:
    polite: ["(could you)"]
""")
    assert values(model.parse("could you go to the third floor")) == {"floor": 3}
    assert values(model.parse("fan on")) == {"state": "on"}
    assert values(model.parse("fan forty percent")) == {"speed": 40}
    assert values(model.parse("gate c twenty one")) == {"row": "c", "seat": 21}
    assert model.parse("the third floor").intent is None


def test_lists_are_called_and_not_multiplied_out(tmp_path):
    items = ", ".join(f"item{chr(97 + n // 20)}{chr(97 + n % 20)}" for n in range(400))
    sizes = []
    for sentence in ("{item}", "{1..1500:n}", "{1..1500:n} of {item} and {1..1500:m} of {item:other}"):
        (tmp_path / "d.yaml").write_text(hassil_domain(sentence, rest=f"lists:\n  item: {{values: [{items}]}}\n"))
        sizes.append(compile_domain(read_domain(tmp_path / "d.yaml")).state_count)
    assert sizes[2] < sizes[0] + sizes[1] + 50


def test_samples_cover_every_value_and_parse_back(tone_model, demo_folder):
    model = entendre.load(tone_model)
    samples = list(
        islice(compile_domain(read_domain(demo_folder / "home.yaml")).sample_sentences(random.Random(0)), 60)
    )
    assert {"kitchen", "bedroom", "lounge", "living"} <= {token for tokens in samples for token in tokens}
    for tokens in samples:
        text = " ".join(token or "tea" for token in tokens if isinstance(token, str))
        assert model.parse(text).intent == tokens[-1].name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "intents:\n  Do:\n    data:\n      - sentenses: [go]\n",
            r"d.yaml:4: unknown key 'sentenses'; did you mean 'sentences'",
        ),
        (
            hassil_domain("go", "go {rom}", rest="lists:\n  room: {values: [a]}\n"),
            r"d.yaml:7: the list \{rom\}.*'room'",
        ),
        (hassil_domain("<a>", rest="expansion_rules:\n  a: x <b>\n  b: y [<a>]\n"), r"d.yaml:9: <a> calls itself"),
        (hassil_domain("go (left|right"), r"d.yaml:6: cannot parse"),
        (hassil_domain("go left)"), r"d.yaml:6: cannot parse"),
        (hassil_domain("{n}", rest="lists:\n  n: {range: {from: 9, to: 1}}\n"), r"d.yaml:8: a range must go up"),
        (hassil_domain("{n}", rest="lists:\n  n: {range: {from: one, to: 5}}\n"), r"d.yaml:8: 'one' is not a number"),
        ("intents:\n  Do:\n    data:\n      - sentences:\n          - [please] go\n", r"d.yaml:5: not valid YAML"),
        ("intents:\n  Do:\n", r"d.yaml:2: the intent 'Do' has no sentences"),
        (
            "context:\n  expressions:\n    go: ['go $plac:p']\n  slots:\n    place: [a]\n",
            r"d.yaml:3: .*did you mean 'place'",
        ),
        ("context:\n  expressions:\n    go: ['go [a, b']\n", r"d.yaml:3: a '\]' is missing"),
        ("", r"d.yaml: not a domain"),
    ],
)
def test_a_faulty_domain_is_refused_with_its_line(tmp_path, text, message):
    (tmp_path / "d.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_domain(tmp_path / "d.yaml")


@pytest.mark.parametrize("sentence", ["{1..999999999:n}", f"({';'.join('abcdefghijklmnop')})", "(a|b)" * 40])
def test_a_domain_past_a_limit_is_refused(tmp_path, sentence):
    (tmp_path / "d.yaml").write_text(hassil_domain(sentence))
    with pytest.raises(LimitError, match=r"d\.yaml:6"):
        compile_domain(read_domain(tmp_path / "d.yaml"))


def test_a_word_that_the_base_cannot_spell_is_refused(model_of):
    with pytest.raises(InputError, match="cannot spell '서울'"):
        model_of(hassil_domain("go to 서울"))


@settings(
    derandomize=True, max_examples=300, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(strategies.text("ab 1.,;:|@$-()[]{}<>\\'", max_size=14), strategies.booleans())
def test_any_template_gives_an_automaton_or_our_own_error(tmp_path, template, rhino):
    hassil_form = {"intents": {"Do": {"data": [{"sentences": [template]}]}}, "lists": {"a": {"values": [template]}}}
    rhino_form = {"context": {"expressions": {"do": [template]}, "slots": {"a": ["b"]}, "macros": {"a": [template]}}}
    (tmp_path / "d.yaml").write_text(yaml.safe_dump(rhino_form if rhino else hassil_form))
    try:
        assert compile_domain(read_domain(tmp_path / "d.yaml")).get_tag_names("intent")
    except InputError as error:
        assert "d.yaml:" in str(error)
