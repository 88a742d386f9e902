"""The routes behind the page's editor and its list of intents, and reading its download."""

import pytest

from entendre.corpus import read_rows
from entendre.errors import InputError
from entendre.serve.domain_description import describe_domain


def post_correction(served, text, *slots, intent=None):
    return served.http.post("/v1/manifest-row", json={"id": "a", "text": text, "intent": intent, "slots": slots}).json()


@pytest.mark.parametrize(
    ("text", "slot", "expected_text", "expected_value"),
    [
        ("wait Twenty five minutes", {"name": "Minutes", "heard": "25"}, "wait <minutes Twenty five > minutes", 25),
        ("in the LOUNGE, please", {"name": "room", "heard": "lounge"}, "in the <room LOUNGE, > please", "living room"),
        ("on the left on", {"name": "state", "heard": "on", "word_index": 3}, "on the left <state on >", "on"),
        ("buy Oat Milk", {"name": "item", "heard": "oat milk"}, "buy <item Oat Milk >", "Oat Milk"),
        ("lights", {"name": "room", "value": "attic"}, "lights", "attic"),
    ],
)
def test_a_slot_gets_its_value_from_the_domain(served, text, slot, expected_text, expected_value):
    row = post_correction(served, text, slot)
    assert (row["text"], row["slots"][0]["value"]) == (expected_text, expected_value)


@pytest.mark.parametrize(
    ("slot", "intent", "expected"),
    [
        ({"name": "rooom", "heard": "attic"}, None, "no slot 'rooom'; did you mean 'room'?"),
        ({"name": "room"}, None, "the slot 'room' is empty"),
        ({"name": "room", "heard": "attic"}, None, "'attic' is not a value of the slot 'room'"),
        ({"name": "minutes", "heard": "500"}, None, "'500' is not a value of the slot 'minutes'"),
        ({"name": "room", "heard": "tic"}, None, "must be in the text"),
        ({"name": "item", "heard": "attic"}, "Halt", "no intent 'Halt'"),
    ],
)
def test_a_correction_that_the_domain_lacks_is_refused(served, slot, intent, expected):
    assert expected in post_correction(served, "attic 500", slot, intent=intent)["error"]["message"]


def test_every_intent_has_examples_that_the_model_accepts(served):
    intents = served.http.get("/v1/domain").json()
    assert {intent["name"]: sorted(intent["slots"]) for intent in intents} == served.model.schema.intents
    for intent in intents:
        texts = [" ".join(example["words"]).replace("…", "rice") for example in intent["examples"]]
        assert {served.model.parse(text).intent for text in texts} == {intent["name"]}


def test_a_list_that_the_caller_supplies_is_shown_by_its_name(model_of):
    model = model_of('intents: {Call: {data: [{sentences: ["call {person}"]}]}}\nlists: {person: {values: []}}')
    assert describe_domain(model)[0]["examples"][0]["words"] == ["call", "{person}"]


def test_a_damaged_archive_is_refused(tmp_path):
    (archive := tmp_path / "corrections.zip").write_bytes(b"PK\x03\x04 truncated")
    with pytest.raises(InputError, match=r"corrections\.zip: not a readable ZIP"):
        read_rows(archive)
