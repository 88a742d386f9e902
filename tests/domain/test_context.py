"""`requires_context` and `excludes_context`, against list entries and against the caller."""

import pytest

import entendre
from entendre import InputError
from entendre.build import build

DOMAIN = """
language: en
responses: {intents: {TurnOff: {default: Done, area: "Dark in the {{ slots.area }}"}}}
intents:
  TurnOff:
    data:
      - sentences: ["turn off [the] {name} [in the {area}]"]
        requires_context: {domain: [light, fan]}
      - sentences: ["turn off [the] {area} lights"]
        response: area
      - sentences: ["turn off the lights"]
        requires_context: {area: {slot: true}}
        response: area
  Unlock:
    data:
      - sentences: ["unlock [the] {name}"]
        name_domains: [lock]
  Toggle:
    data:
      - sentences: ["toggle {name}"]
        excludes_context: {domain: lock}
  Boil:
    data:
      - sentences: ["start it"]
        requires_context: {area: kitchen}
  Wash:
    data:
      - sentences: ["start it"]
        requires_context: {area: laundry}
lists:
  name: {values: []}
  area: {values: []}
"""
NAMES = [
    {"in": "Back Door", "out": "lock.back", "context": {"domain": "lock"}},
    {"in": "Lamp 101", "context": {"domain": "light"}},
    {"in": "Hall Lights", "context": {"domain": "light"}},
    "Gate",
]


@pytest.fixture(scope="module")
def model(tone_base, tmp_path_factory):
    directory = tmp_path_factory.mktemp("context")
    (directory / "domain.yaml").write_text(DOMAIN)
    build(directory / "domain.yaml", directory / "model", str(tone_base))
    return entendre.load(directory / "model").customised(lists={"name": NAMES, "area": ["Hall", "Den"]})


def get_meaning(result):
    return result.intent, {slot.name: slot.value for slot in result.slots}


@pytest.mark.parametrize(
    ("text", "intent", "slots"),
    [
        ("unlock the back door", "Unlock", {"name": "lock.back"}),
        ("turn off lamp one oh one in the den", "TurnOff", {"name": "Lamp 101", "area": "Den"}),
        ("toggle hall lights", "Toggle", {"name": "Hall Lights"}),
        ("turn off the hall lights", "TurnOff", {"name": "Hall Lights"}),
        ("turn off the den lights", "TurnOff", {"area": "Den"}),
        ("turn off the back door", None, {}),
        ("toggle back door", None, {}),
        ("unlock the gate", None, {}),
        ("toggle gate", None, {}),
    ],
)
def test_a_calls_list_entry_needs_a_context_that_meets_the_condition(model, say, text, intent, slots):
    assert get_meaning(model.parse(text)) == get_meaning(model.understand(say(text), 16_000)) == (intent, slots)


def test_a_slot_is_filled_from_the_callers_context_or_the_command_is_rejected(model, say):
    audio = say("turn off the lights")
    result = model.understand(audio, 16_000, context={"area": "Den"})
    assert (get_meaning(result), result.response) == (("TurnOff", {"area": "Den"}), "Dark in the {{ slots.area }}")
    for rejected in (model.understand(audio, 16_000), model.parse("turn off the lights", context={"area": None})):
        assert (rejected.intent, rejected.response) == (None, None)
        assert "'area'" in rejected.rejection_reason


@pytest.mark.parametrize(
    ("condition", "slots"),
    [
        ("{slot: TRUE}", {"area": "Den"}),
        ("{slot: yes}", {"area": "Den"}),
        ("{slot: room}", {"room": "Den"}),
        ("{slot: False}", {}),
        ("null", {}),
    ],
)
def test_a_condition_is_read_in_any_of_yamls_spellings(model_of, condition, slots):
    model = model_of(DOMAIN.replace("{slot: true}", condition))
    assert get_meaning(model.parse("turn off the lights", context={"area": "Den"})) == ("TurnOff", slots)


def test_the_callers_context_selects_among_sentences(model):
    intents = [model.parse("start it", context={"area": area}).intent for area in ("kitchen", "laundry", "den")]
    assert intents == ["Boil", "Wash", None]


def test_an_entry_of_the_file_without_the_required_key_does_not_match(model_of):
    model = model_of(
        DOMAIN.replace("name: {values: []}", "name: {values: [Gate, {in: Safe, context: {domain: lock}}]}")
    )
    assert [model.parse(f"unlock {name}").intent for name in ("gate", "safe")] == [None, "Unlock"]


@pytest.mark.parametrize("entries", [[{"out": 1}], [{"in": "a", "contxt": {}}], [5], "gate", ["Den 2", "Den two"]])
def test_a_malformed_or_ambiguous_list_is_refused(model, entries):
    with pytest.raises(InputError, match="the list 'area'"):
        model.parse("start it", lists={"area": entries})
