"""Domains from several files, and from Home Assistant's three layouts."""

import json

import pytest

import entendre
from entendre import InputError
from entendre.build import build
from entendre.domain.read import read_domain

REPOSITORY = {
    "intents.yaml": """
HassTurnOn:
  supported: true
  slot_combinations:
    name_only: {name_domain_groups: {default: [light, switch]}}
    domain_only: {context_area: true}
HassDraft: {supported: false}
""",
    "sentences/en/_common.yaml": "language: en\nresponses: {errors: {no_intent: Say again}}\nskip_words: [kindly]",
    "sentences/en/HassTurnOn/name_only.yaml": """
language: en
data:
  - {sentences: ["<power> {name}"], name_domains: default, response: named, example: power the lamp}
  - {sentences: ["lean {name}"], name_domains: default, response: named, speech_to_phrase: true}
""",
    "sentences/en/HassTurnOn/domain_only.yaml": """
data:
  - {sentences: ["<power> {count} {tint} lights"], inferred_domain: light, speech_to_phrase: true}
""",
    "sentences/en/HassDraft/default.yaml": "data: [{sentences: [draft]}]",
    "sentences/fr/_common.yaml": "language: fr",
    "lists/numbers.yaml": "lists: {count: {range: {from: 1, to: 3}}}",
    "lists/en/tints.yaml": "language: en\nlists: {tint: {values: [red, {in: red, out: crimson}]}}",
    "rules/en/verbs.yaml": "language: en\nexpansion_rules: {power: 'power [up]'}",
    "responses/en/HassTurnOn.yaml": "responses: {intents: {HassTurnOn: {named: Powered}}}",
}
CUSTOM_SENTENCES = {
    "en/party.yaml": "language: en\nintents: {Party: {data: [{sentences: ['<power> disco ball', 'party in {area}']}]}}",
    "en/more/tints.yaml": "lists: {tint: {values: [teal]}}",
    "en/empty.yaml": "# nothing yet",
    "de/party.yaml": "language: de\nintents: {Party: {data: [{sentences: ['feiern im {area}']}]}}",
}


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return directory


def test_a_checkout_and_custom_sentences_build_together(tone_base, tmp_path):
    sources = [
        write_files(tmp_path / "intents", REPOSITORY),
        write_files(tmp_path / "custom_sentences", CUSTOM_SENTENCES),
    ]
    assert build(sources, tmp_path / "model", str(tone_base)).intents == ["HassTurnOn", "Party"]
    domains = {"Lamp": "light", "Disco Ball": "switch", "Safe": "lock"}
    names = [{"in": name, "context": {"domain": domain}} for name, domain in domains.items()]
    model = entendre.load(tmp_path / "model").customised(lists={"name": names})
    result = model.parse("kindly power up lamp")
    assert (result.intent, result.response, model.schema.rejection_response) == ("HassTurnOn", "Powered", "Say again")
    assert [model.parse(text).intent for text in ("power safe", "lean lamp", "power two red lights")] == [None] * 3
    slots = model.parse("power two teal lights", context={"area": "Den"}).slots
    assert {slot.name: slot.value for slot in slots} == {"count": 2, "tint": "teal", "domain": "light", "area": "Den"}
    assert model.parse("power disco ball").intent == "Party"


def test_the_language_selects_a_directory_of_custom_sentences(tmp_path):
    directory = write_files(tmp_path / "custom_sentences", CUSTOM_SENTENCES)
    assert [sentence.source_location for sentence in read_domain(directory, "de").sentences] == [
        f"{directory / 'de' / 'party.yaml'}:2"
    ]
    with pytest.raises(InputError, match="no sentences for --language sv"):
        read_domain(directory, "sv")
    with pytest.raises(InputError, match="'de' differs from 'en'"):
        read_domain([directory / "en", directory / "de"])


def test_the_intents_package_is_found_by_its_name(tmp_path, monkeypatch):
    document = {"language": "nl", "intents": {"HassTurnOn": {"data": [{"sentences": ["{name} aan"]}]}}}
    write_files(tmp_path / "home_assistant_intents", {"__init__.py": "", "data/nl.json": json.dumps(document)})
    monkeypatch.syspath_prepend(tmp_path)
    for source in ("home-assistant-intents", tmp_path / "home_assistant_intents"):
        assert [sentence.intent for sentence in read_domain(source, "nl-BE").sentences] == ["HassTurnOn"]
