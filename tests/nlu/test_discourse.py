import pytest


def get_commands(result):
    commands = [result, *result.additional_commands] if result.intent else []
    return [(command.intent, *(slot.value for slot in command.slots)) for command in commands]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pay forty, sorry, fourteen euros to ann", ("Pay", 14, "ann")),
        ("pay forty euros i mean nine euros to ann", ("Pay", 9, "ann")),
        ("pay forty euros to ann, no, nine euros", ("Pay", 9, "ann")),
        ("pay ten, no, twelve, sorry, nine euros to mom", ("Pay", 9, "mom")),
        ("wake me at eight no nine", ("Alarm", 9)),
        ("wake me at eight thirty, no, at nine", ("Alarm", 9)),
        ("wake me at eight thirty, no, forty", ("Alarm", 8, 40)),
        ("bring a large pizza with olives, no wait, salad", ("Order", "large", "salad", "olives")),
        ("bring a pizza with olives, no, onions", ("Order", "pizza", "onions")),
        ("turn on the attic, sorry, porch lamp", ("Switch", "on", "porch")),
        ("turn on the porch lamp, no, turn off the garden lamp", ("Switch", "off", "garden")),
        ("turn on the porch lamp, sorry, wake me at six", ("Alarm", 6)),
        ("turn off the, turn on the porch lamp", ("Switch", "on", "porch")),
        ("turn off th, turn on the porch lamp", ("Switch", "on", "porch")),
        ("turn on the the porch lamp", ("Switch", "on", "porch")),
    ],
)
def test_the_last_thing_meant_wins(understand, text, expected):
    result = understand(text)
    assert get_commands(result) == [expected]
    assert result.asr_text == text.replace(",", "")


@pytest.mark.parametrize(
    "text",
    [
        "bring a pizza with olives no ketchup",
        "bring a pizza with olives no onions",
        "bring a pizza with no olives",
        "pay ten euros to ann, no, forget that",
        "pay ten euros to ann, sorry, to bob",
        "do not turn off the, turn off the porch lamp",
        "code one one two",
        "twenty five",
        "turn on the porch lamp and feed the cat",
    ],
)
def test_no_command_comes_from_a_part_of_a_sentence(understand, text):
    result = understand(text)
    assert get_commands(result) == []
    assert result.rejection_reason


@pytest.mark.parametrize("separator", [" ", " and ", ", and then "])
def test_each_command_of_an_utterance_is_found(understand, separator):
    result = understand(separator.join(["turn on the porch lamp", "wake me at six", "bring a salad"]))
    assert get_commands(result) == [("Switch", "on", "porch"), ("Alarm", 6), ("Order", "salad")]


def test_a_corrected_slot_has_the_times_of_its_repair(household, say):
    text = "pay forty euros to ann sorry nine euros"
    amount = household.understand(say(text), 16_000).slots[0]
    assert (amount.heard, amount.start) == ("nine", pytest.approx(0.3 + 0.08 * text.index("nine"), abs=0.1))


def test_a_short_clip_gives_a_row_for_each_command(household, say):
    rows = household.results(say("bring a salad and wake me at six"), 16_000)
    assert [(row.id, row.intent) for row in rows] == [("audio-0001", "Order"), ("audio-0002", "Alarm")]
    assert [row.id for row in household.results(say("bring a salad"), 16_000)] == ["audio"]
