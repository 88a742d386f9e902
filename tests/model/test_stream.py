"""Endpointing, superseded results, partial results, wake words and channels in a stream. Times are audio time."""

import numpy as np
import pytest
import soxr

import entendre
from entendre import Result
from entendre.model.events import PartialResult, WakeWordDetected, serialise_event

RATE = 16_000
LIGHT, TIMER = "turn off the kitchen light", "set a timer for five minutes"
DOMAIN = """
language: en
intents:
  Brew:
    data:
      - sentences: ["brew a {drink} [with {extra}]"]
lists:
  drink: {values: [latte, mocha]}
  extra: {values: [milk, sugar]}
"""


@pytest.fixture(scope="module")
def model(tone_model):
    return entendre.load(tone_model)


@pytest.fixture(scope="module")
def speak(say):
    """Samples for texts and pauses in seconds, with 2.5 s of silence at the end."""

    def build_samples(*items):
        parts = (
            say(f"{item} ")[4800:-4800] if isinstance(item, str) else np.zeros(round(item * RATE)) for item in items
        )
        return np.pad(np.concatenate(list(parts)), (RATE // 2, 5 * RATE // 2)).astype(np.float32)

    return build_samples


def stream_events(model, samples, chunk_size=512, **options):
    """Each event, with the time from the end of the speech to the chunk that gave it."""
    stream, speech_end = model.stream(**options), len(samples) - 5 * RATE // 2
    timed_events = [
        (event, (first + chunk_size - speech_end) / RATE)
        for first in range(0, len(samples), chunk_size)
        for event in stream.feed(samples[first : first + chunk_size])
    ]
    return timed_events + [(event, np.inf) for event in stream.finish()]


def stream_results(model, samples, **options):
    return [pair for pair in stream_events(model, samples, **options) if isinstance(pair[0], Result)]


def list_commands(model, samples, **options):
    return [result.text for result, _ in stream_results(model, samples, **options) if result.intent]


def test_the_timeout_depends_on_what_can_follow(model_of, speak):
    model = model_of(DOMAIN)
    texts = "brew a latte with milk", "brew a latte", "what a lovely day it is", "brew a latte with"
    latencies_s = [latency_s for text in texts for _, latency_s in stream_results(model, speak(text))]
    assert latencies_s == pytest.approx([0.2, 0.42, 0.87, 1.67], abs=0.1)
    replaced = stream_results(model, speak("brew a latte with oat"), lists={"extra": ["oat", "oat cream"]})
    assert replaced[0][1] == pytest.approx(0.42, abs=0.1)


@pytest.mark.parametrize("pause_s", [0.65, 1.3])
def test_speech_after_an_answer_supersedes_it(model_of, speak, pause_s):
    model, samples = model_of(DOMAIN), speak("brew a mocha", pause_s, "with sugar")
    (first, _), (second, _) = stream_results(model, samples)
    assert (first.text, first.superseded_result_id) == ("brew a mocha", None)
    assert (second.text, second.superseded_result_id) == ("brew a mocha with sugar", first.id)
    ((only, latency_s),) = stream_results(model, samples, endpoint_timeout_s=1.5)
    assert (only.text, only.superseded_result_id) == (second.text, None)
    assert latency_s == pytest.approx(1.57, abs=0.1)


def test_an_unfinished_sentence_waits_for_its_end(model, speak):
    ((result, _),) = stream_results(model, speak("set a timer for", 1.3, "five minutes"))
    assert (result.id, result.text, result.superseded_result_id) == ("stream-0001", TIMER, None)


@pytest.mark.parametrize("pause_s", [0.35, 0.6, 1.2])
def test_a_pause_never_makes_a_command(model, speak, pause_s):
    assert list_commands(model, speak("you should not", pause_s, LIGHT)) == []
    results = [result for result, _ in stream_results(model, speak(LIGHT, pause_s, "is what he said"))]
    superseded_ids = {result.superseded_result_id for result in results}
    assert [result.intent for result in results if result.id not in superseded_ids] == [None]


def test_commands_in_quick_succession_are_each_sent_once(model, speak):
    results = [result for result, _ in stream_results(model, speak(LIGHT, 0.5, TIMER, 0.5, LIGHT))]
    assert [(result.text, result.superseded_result_id) for result in results] == [
        (text, None) for text in (LIGHT, TIMER, LIGHT)
    ]


@pytest.mark.parametrize(
    ("text", "gain", "options", "expected"),
    [
        (LIGHT, 5, {}, [LIGHT]),
        (f"hey robot {LIGHT}", 5, {"wake_word": "hey robot"}, [LIGHT]),
        (LIGHT, 5, {"wake_word": "hey robot"}, []),
        (f"you should not {LIGHT}", 5, {}, []),
        (LIGHT, 1, {}, []),
    ],
)
def test_a_loud_command_is_found_amid_talk_that_goes_on(model, speak, text, gain, options, expected):
    talk = "and we walked along the river for a while " * 2
    samples, first = speak(f"{talk}{text} {talk}"), RATE // 2 + len(talk) * 1280
    last = first + len(text) * 1280
    # Only the murmur is amplified, since louder tones would saturate the model.
    samples[first:last] += (gain - 1) * soxr.resample(soxr.resample(samples[first:last], RATE, 8000), 8000, RATE)
    timed_results = stream_results(model, samples, **options)
    assert [result.text for result, _ in timed_results if result.intent] == expected
    assert not any(result.superseded_result_id for result, _ in timed_results)
    if expected:
        assert timed_results[0][1] + (len(samples) - last) / RATE - 2.5 < 0.6


def test_partial_results_grow_and_change_no_result(model, speak):
    text = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
    events = [event for event, _ in stream_events(model, speak(text), partial_results=True)]
    partials = [event.text for event in events if isinstance(event, PartialResult)]
    assert len(partials) > 12
    assert all(text.startswith(partial) for partial in partials)
    assert "fifteen" in partials[-1]
    expected = [event for event, _ in stream_events(model, speak(text))]
    assert [event for event in events if not isinstance(event, PartialResult)] == expected


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([LIGHT], []),
        ([f"hey rabbit {LIGHT}"], []),
        ([f"{LIGHT} hey robot"], []),
        ([f"hey robot {LIGHT}"], [LIGHT]),
        ([f"as i was saying hey robot {LIGHT}"], [LIGHT]),
        ([f"hay row bot {LIGHT}"], [LIGHT]),
        ([f"the robot {LIGHT}"], []),
        (["hey robot", 2, LIGHT], [LIGHT]),
        (["hey robot", 8, LIGHT], []),
        ([f"hey robot {LIGHT}", 1.5, TIMER], [LIGHT]),
        (["hey robot set a timer for", 1.2, "five minutes"], [TIMER]),
        ([f"hey robot {LIGHT} hey robot {TIMER}"], [LIGHT, TIMER]),
    ],
)
def test_only_a_command_after_the_wake_word_counts(model, speak, items, expected):
    events = [event for event, _ in stream_events(model, speak(*items), wake_word="Hey, Robot!")]
    assert [event.text for event in events if isinstance(event, Result)] == expected
    wake_word_count = sum(str(item).count("hey robot") + str(item).count("hay") for item in items)
    assert sum(isinstance(event, WakeWordDetected) for event in events) == wake_word_count


def test_live_channels_are_separated_or_mixed(model, speak):
    left, right = speak(LIGHT, 2.66), speak(2.5, TIMER)
    for channels, expected in [
        ([left + 0.05 * right, right + 0.05 * left], [(0, LIGHT), (1, TIMER)]),
        ([left, -left], [(None, LIGHT)]),
    ]:
        samples = np.pad(np.stack(channels, axis=1), ((3 * RATE, 0), (0, 0)))
        results = [result for result, _ in stream_results(model, samples)]
        assert [(result.channel, result.text) for result in results] == expected
        assert results[0].words[0].start == pytest.approx(3.5, abs=0.05)


def test_events_do_not_depend_on_the_chunk_size(model, speak):
    left = speak("hey robot", 0.3, LIGHT, 0.4, "is what he said")
    samples = np.stack([left, np.roll(left, 2 * RATE)], axis=1)
    options = {"wake_word": "hey robot", "partial_results": True}
    expected, *others = (
        [serialise_event(event) for event, _ in stream_events(model, samples, size, **options)]
        for size in (512, 777, 10**6)
    )
    assert {event["channel"] for event in expected} == {0, 1}
    assert others == [expected, expected]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wake_word": "?!"}, "wake_word='\\?!' must be words"),
        ({"wake_word": "привет"}, "letters that the model can write"),
        ({"endpoint_timeout_s": 0}, "endpoint_timeout_s=0"),
        ({"wakeword": "hey"}, "did you mean 'wake_word'"),
    ],
)
def test_a_bad_stream_option_is_named(model, options, message):
    with pytest.raises(entendre.InputError, match=message):
        model.stream(**options)
