import numpy as np
import pytest

from entendre.nlu.calibration import compute_word_probabilities, fit_calibration
from entendre.nlu.evidence import WordEvidence
from entendre.text.sound_key import compute_sound_key

RATE = 16_000


def make_silence(duration_s):
    return np.zeros(int(duration_s * RATE), np.float32)


@pytest.mark.parametrize(
    ("text", "failed_word"),
    [
        ("turn on the bathroom lamp", "bathroom"),
        ("turn down the porch lamp", "down"),
        ("pay ten euros to tom", "tom"),
        ("pay third euros to ann", "third"),
        ("pay ten euros by ann", "by"),
        ("pay two hundred euros to ann", "hundred"),
        ("did i pay ten euros to ann", "did"),
        ("do not bring a large pizza with olives with ketchup", "not"),
        ("bring a large pizza with olives with ketchup later", "later"),
    ],
)
def test_one_unsupported_word_rejects_the_command(household, say, text, failed_word):
    result = household.understand(say(text), RATE)
    assert (result.intent, result.slots, result.asr_text) == (None, (), text)
    cause, nearest_command = result.rejection_reason.split("; nearest command: ")
    assert failed_word in cause
    assert household.parse(nearest_command.split("'")[1]).intent


def test_an_accepted_command_has_no_rejection_reason(understand):
    result = understand("um pay ten euros to ann please")
    assert (result.intent, result.rejection_reason) == ("Pay", None)


def test_an_open_slot_keeps_a_leading_politeness_phrase(understand):
    assert understand("please announce please close the gate").slots[0].value == "please close the gate"


def decode_everywhere(model, samples):
    """The intents that a clip, a long recording and a stream finally give."""
    clip = model.understand(samples, RATE)
    long_clip = model.understand(np.concatenate([samples, make_silence(31)]), RATE)
    stream = model.stream(RATE)
    events = [event for event in [*stream.feed(samples), *stream.finish()] if hasattr(event, "intent")]
    superseded = {event.superseded_result_id for event in events}
    variants = [
        [clip, *clip.additional_commands],
        [long_clip, *long_clip.additional_commands],
        list(model.utterances(samples, RATE)),
        [event for event in events if event.id not in superseded],
    ]
    return [[result.intent for result in results if result.intent] for results in variants]


@pytest.mark.parametrize(
    ("parts", "pause_s", "expected"),
    [
        (["do not", "turn on the porch lamp"], 0.0, []),
        (["do not", "turn on the porch lamp"], 1.0, []),
        (["so she told him", "turn on the porch lamp", "and he left"], 0.0, []),
        (["so she told him", "turn on the porch lamp", "and he left"], 0.4, []),
        (["bring a pizza", "with pineapple"], 0.4, []),
        (["bring a pizza", "no forget that"], 3.0, []),
        (["bring a pizza", "with olives"], 1.0, ["Order"]),
        (["wake me at six", "no seven"], 1.0, ["Alarm"]),
        (["bring a pizza ", "wake me at six"], 0.0, ["Order", "Alarm"]),
        (["what a fine day", "bring a pizza"], 3.0, ["Order"]),
    ],
)
def test_clips_recordings_and_streams_agree(household, say, parts, pause_s, expected):
    samples = np.concatenate([block for part in parts for block in (say(part), make_silence(pause_s))])
    assert decode_everywhere(household, samples) == [expected] * 4


@pytest.mark.parametrize(("first", "second"), [("two", "to"), ("write", "right"), ("meet", "meat"), ("kate", "cate")])
def test_homophones_share_a_sound_key(first, second):
    assert compute_sound_key(first, "en") == compute_sound_key(second, "en")


def test_the_fit_recovers_the_probabilities_that_generated_its_labels():
    rng = np.random.default_rng(0)
    expected = {"bias": 3.0, "gap": -1.5}
    trials = [
        [WordEvidence((), (), {"bias": 1.0, "gap": gap}) for gap in rng.uniform(0, 3, rng.integers(1, 4))]
        for _ in range(10_000)
    ]
    labels = [rng.random() < compute_word_probabilities(trial, expected).prod() for trial in trials]
    assert fit_calibration(trials, labels, np.ones(len(trials))) == pytest.approx(expected, abs=0.3)
