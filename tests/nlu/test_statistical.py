"""Statistical NLU from end to end, on the smallest real text encoder and the tone recogniser."""

import json
from datetime import datetime

import pytest
from typer.testing import CliRunner

import entendre
from entendre.build import build
from entendre.cli.evaluate import app as evaluate_app
from entendre.nlu.hypothesis import Utterance
from entendre.nlu.typed_text import TextOutput

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
EXAMPLES = """\
SendMoney	send <amount 50 > dollars to <contact John >
SendMoney	transfer <amount 20 > dollars to <contact Maria >
SendMoney	pay <contact Ahmed > <amount 15 > dollars
SendMoney	I want to wire some money to <contact Maria >
SendMoney	could you give <contact John > <amount 80 > dollars
AddItem	add <item milk > to my shopping list
AddItem	put <item brown rice > on the grocery list
AddItem	we need <item candles > from the shop
AddItem	write <item dish soap > on my list
SetAlarm	wake me up at <time 7 am >
SetAlarm	set an alarm for <time 6:30 >
SetAlarm	I need an alarm at <time noon > on <day Friday >
ReportLoss	I lost my wallet
ReportLoss	my wallet was stolen
ReportLoss	I can't find my purse
Tip	leave a tip of <tip 3 > dollars
Tip	tip the driver <tip 10 > dollars
it is for <contact Maria >
<amount 12 > dollars
on <day Monday >
"""
LISTS = """\
lists:
  contact: {values: [John, Maria, {in: Ahmed, out: ahmed_k}]}
  amount: {range: {from: 1, to: 100}}
  tip: {builtin: number}
  time: {builtin: time}
  day: {builtin: date}
"""
TEMPLATES = """\
intents:
  Lights:
    data:
      - {sentences: ["(turn|switch) on the {room} light[s]"], slots: {state: "on"}}
      - {sentences: ["(turn|switch) off the {room} light[s]"], slots: {state: "off"}}
  Mute:
    data: [{sentences: [zebra crossing]}]
lists:
  room: {values: [kitchen, bedroom]}
"""


@pytest.fixture(scope="module")
def built_model(tone_base, tmp_path_factory):
    directory = tmp_path_factory.mktemp("statistical")
    (directory / "domain").mkdir()
    for name, content in (("examples.tsv", EXAMPLES), ("lists.yaml", LISTS), ("lights.yaml", TEMPLATES)):
        (directory / "domain" / name).write_text(content, encoding="utf-8")
    built = build(directory / "domain", directory / "model", str(tone_base), nlu="statistical", text_encoder=ENCODER)
    return built, entendre.load(directory / "model")


@pytest.fixture(scope="module")
def model(built_model):
    return built_model[1]


def get_command(result):
    return result.intent, {slot.name: slot.value for slot in result.slots}


@pytest.mark.parametrize(
    ("text", "intent", "slots"),
    [
        ("um please wire Ahmed 35 dollars", "SendMoney", {"contact": "ahmed_k", "amount": 35}),
        ("can you add Greek yoghurt to the shopping list", "AddItem", {"item": "Greek yoghurt"}),
        ("don't forget to put lemons on my shopping list", "AddItem", {"item": "lemons"}),
        ("wake me at quarter to eight in the morning", "SetAlarm", {"time": "07:45"}),
        ("set my alarm for 9 pm on Sunday", "SetAlarm", {"time": "21:00", "day": "2030-01-06"}),
        ("I misplaced my wallet", "ReportLoss", {}),
        ("I'd like the bedroom lamp off", "Lights", {"room": "bedroom", "state": "off"}),
        ("put the light on in the kitchen", "Lights", {"room": "kitchen", "state": "on"}),
        ("tip the waiter $42.50", "Tip", {"tip": 42.5}),
        ("zebra crossing", "Mute", {}),
        ("forty dollars", None, {"amount": 40}),
    ],
)
def test_new_wordings_give_their_intent_and_values(model, text, intent, slots):
    result = model.parse(text, reference_time=datetime(2030, 1, 1))
    assert (*get_command(result), result.rejection_reason) == (intent, slots, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("don't send fifty dollars to John", "negation"),
        ("there's no need to send fifty dollars to John", "negation"),
        ("I'd rather you didn't send fifty dollars to John", "negation"),
        ("did I send fifty dollars to John", "past question"),
        ("I sent Maria twenty dollars yesterday", "report"),
        ("he said turn off the kitchen lights", "quotation"),
        ("remove milk from my shopping list", "opposite action"),
        ("send two hundred dollars to John", "unlisted value: 'two hundred'"),
        ("send ten dollars to Zelda", "unlisted value: 'zelda'"),
        ("turn on the bathroom lights", "unlisted value: 'bathroom'"),
        ("send John ten dollars of my ninety dollars", "conflicting values"),
        ("recommend a documentary about glaciers", "out of scope"),
    ],
)
def test_rejection_names_its_cause(model, text, cause):
    result = model.parse(text)
    assert get_command(result) == (None, {})
    assert result.rejection_reason.startswith(cause)


def test_threshold_of_zero_gives_the_likeliest_intent(model):
    assert model.parse("don't send fifty dollars to John", threshold=0).intent == "SendMoney"
    assert model.parse("recommend a documentary about glaciers", threshold=0).intent


def test_listed_value_is_found_inside_a_word_with_a_clitic(model):
    result = model.parse("let's send ten dollars to Maria's account")
    assert (result.text, result.slots[-1].value) == ("let's send ten dollars to maria's account", "Maria")


def test_command_without_its_listed_slot_needs_familiar_words(model):
    assert get_command(model.parse("turn off the lights")) == ("Lights", {"state": "off"})
    assert model.parse("turn off the lights upstairs somewhere").intent is None


def test_misrecognised_slot_is_decoded_from_its_frames(model, say):
    result = model.understand(say("please transfer thirty dollars to marya"), 16_000)
    assert get_command(result) == ("SendMoney", {"amount": 30, "contact": "Maria"})
    assert (result.text.split()[-1], result.asr_text.split()[-1]) == ("maria", "marya")
    assert result.slots[-1].start == pytest.approx(result.words[-1].start)


def test_lists_and_intents_apply_to_one_call(model):
    text = "could you wire ten dollars to Zelda"
    assert get_command(model.parse(text, lists={"contact": {"Zelda": 7}})) == (
        "SendMoney",
        {"amount": 10, "contact": 7},
    )
    assert model.parse("wire ten dollars to John", lists={"contact": ["Zelda"]}).intent is None
    assert model.parse("add milk to my shopping list", lists={"item": ["tea"]}).intent is None
    assert model.parse("wire ten dollars to John", intents=["AddItem"]).intent is None


def test_alternatives_are_commands_whose_confidences_sum_to_one(model, say):
    results = model.alternatives(say("i would like to wire maria thirty dollars"), 16_000, n=3)
    assert get_command(results[0]) == ("SendMoney", {"contact": "Maria", "amount": 30})
    assert all(result.intent for result in results) and len(results) == 3
    assert model.alternatives(say("zebra crossing"), 16_000)[0].intent == "Mute"
    assert sum(result.confidence for result in results) == pytest.approx(1)


def test_rejected_hypothesis_keeps_slots_and_intent_probabilities(model):
    recognizer, utterance = model.pipeline.components[-1], Utterance(TextOutput.encode("never pay Maria", "en"))
    [hypothesis] = recognizer.process(utterance)
    assert hypothesis.rejection_reason and [slot.name for slot in hypothesis.slots] == ["contact"]
    assert max(utterance.intent_probabilities, key=utterance.intent_probabilities.get) == "SendMoney"
    assert recognizer.find_slots(utterance, ["amount"]) == []


def test_schema_and_report_describe_the_domain(built_model):
    built, model = built_model
    assert model.schema.intents["AddItem"] == ["item"]
    assert (model.schema.slots["contact"], model.schema.slots["item"]) == (["contact"], [])
    assert built.report.example_count == 19 and built.report.accuracy > 0.8


def test_text_past_the_encoder_window_is_parsed(model):
    assert len(model.parse("rhinoceros " * 150).words) == 150
    assert model.parse("").intent is None and model.parse("uh um").intent is None


def test_eval_scores_typed_sentences(model, tmp_path):
    lines = "SendMoney\tpay <contact Maria > <amount 5 > dollars\nAddItem\twake me up at 8 am\nwhy is the sky blue\n"
    (tmp_path / "test.tsv").write_text(lines)
    output = (
        CliRunner().invoke(evaluate_app, ["eval", str(model.directory), str(tmp_path / "test.tsv"), "--json"]).stdout
    )
    assert json.loads(output)["intent_accuracy"] == pytest.approx(2 / 3)
