import json

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

import entendre
from entendre import InputError
from entendre.build import build
from entendre.cli.evaluate import app as evaluate_app
from entendre.cli.run import app as run_app

RATE = 16_000


@pytest.fixture(scope="module")
def booking(tone_base, demo_folder, tmp_path_factory):
    directory = tmp_path_factory.mktemp("booking") / "model"
    build(
        demo_folder / "table-booking", directory, str(tone_base), text_encoder="sentence-transformers/all-MiniLM-L6-v2"
    )
    return entendre.load(directory)


def converse(model, turns):
    """The state goes through JSON between turns, as it does for a client of the server."""
    state = None
    for turn in turns:
        text, expected_slot = turn if isinstance(turn, tuple) else (turn, None)
        result = model.parse(text, conversation=True, dialogue_state=state, expected_slot=expected_slot)
        state = json.loads(json.dumps(result.to_dict()))["dialogue_state"]
    return result


def get_state(result):
    return result.intent, {slot.name: slot.value for slot in result.slots}


def record_call(say, turns):
    return np.concatenate([block for turn in turns for block in (say(turn), np.zeros(3 * RATE, np.float32))])


@pytest.mark.parametrize(
    ("turns", "expected_slots"),
    [
        (["I want to book a table", "Tuesday", "five of us", "thanks, bye"], {"day": "Tuesday", "guests": 5}),
        (["my number is 5550199", "can I reserve a table"], {"phone": "5550199"}),
        (["reserve a table for two", "five five five", "oh one", "seven three"], {"guests": 2, "phone": "5550173"}),
        (["book a table for Monday", "no, Wednesday"], {"day": "Wednesday"}),
        (["book a table for Monday", "not on Sunday"], {"day": "Monday"}),
        (["I want to book a table", ("seven", "time"), ("seven", "guests")], {"time": "07:00", "guests": 7}),
    ],
)
def test_the_task_and_its_slots_are_kept_over_turns(booking, turns, expected_slots):
    result = converse(booking, turns)
    assert get_state(result) == ("BookTable", expected_slots)
    assert set(result.dialogue_state.missing_slots) == {"guests", "day", "time", "phone"} - expected_slots.keys()


def test_a_new_task_shows_only_its_own_slots(booking):
    result = converse(booking, ["a table for two on Monday", "actually, what are your opening hours"])
    assert get_state(result) == ("OpeningHours", {"day": "Monday"})


def test_a_retraction_clears_the_state(booking):
    assert get_state(converse(booking, ["a table for two on Monday", "oh never mind"])) == (None, {})


def test_a_template_domain_takes_bare_answers(household):
    result = converse(household, ["bring a pizza", "large", ("onions", "topping"), "no, a salad", "blue"])
    assert get_state(result) == ("Order", {"dish": "salad", "size": "large", "topping": "onions"})
    assert result.rejection_reason


def test_an_unknown_slot_is_refused(household):
    with pytest.raises(InputError, match="did you mean 'topping'"):
        household.parse("olives", expected_slot="toping")


def test_silence_keeps_the_state(household):
    state = converse(household, ["bring a pizza"]).dialogue_state
    assert get_state(household.understand(np.zeros(RATE), RATE, dialogue_state=state)) == ("Order", {"dish": "pizza"})


def test_a_stream_keeps_its_state_and_takes_the_expected_slot(household, say):
    stream = household.stream(RATE, conversation=True)
    stream.feed(record_call(say, ["wake me at six"]))
    stream.expect_slot("hour")
    assert get_state(stream.feed(record_call(say, ["nine"]))[-1]) == ("Alarm", {"hour": 9})
    stream.expect_slot(None)
    assert get_state(stream.feed(record_call(say, ["ten"]))[-1]) == ("Alarm", {"hour": 9, "minute": 10})


def test_run_gives_one_row_for_a_call_and_eval_scores_it(booking, say, tmp_path):
    turns = ["i would like a table", "on friday", "five five five", "one two three four", "thank you"]
    soundfile.write(tmp_path / "call.wav", record_call(say, turns), RATE)
    output = CliRunner().invoke(run_app, [str(booking.directory), str(tmp_path / "call.wav"), "--conversation"]).stdout
    row, expected_slots = json.loads(output), {"day": "Friday", "phone": "5551234"}
    assert (row["id"], row["intent"], row["text"]) == ("call", "BookTable", " ".join(turns))
    assert {slot["name"]: slot["value"] for slot in row["slots"]} == expected_slots
    (tmp_path / "calls.jsonl").write_text(
        json.dumps({"audio": "call.wav", "intent": "BookTable", "slots": expected_slots})
    )
    arguments = ["eval", str(booking.directory), str(tmp_path / "calls.jsonl"), "--conversation", "--json"]
    assert json.loads(CliRunner().invoke(evaluate_app, arguments).stdout)["command_accuracy"] == 1
