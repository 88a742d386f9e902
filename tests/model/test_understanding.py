import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile
import soxr

import entendre
from entendre import InputError
from entendre.build import build

RATE = 16_000


@pytest.fixture(scope="module")
def model(tone_model):
    return entendre.load(tone_model)


def meaning(result):
    return result.intent, {slot.name: slot.value for slot in result.slots}


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def test_the_demo_clips_are_understood_and_the_outsider_is_not(home_model, demo_folder):
    model = entendre.load(home_model)
    *commands, outside = map(model.understand, sorted(demo_folder.glob("*.opus")))
    assert list(map(meaning, commands)) == [
        ("SwitchLights", {"state": "on", "room": "kitchen"}),
        ("SetBrightness", {"room": "living room", "brightness": 40}),
        ("StartTimer", {"minutes": 12}),
        ("AddToList", {"item": "green apples"}),
    ]
    assert meaning(outside) == (None, {})
    assert outside.text.endswith("the kitchen lights on")


def test_the_record_has_the_times_of_the_recording(model, say):
    record = model.understand(np.concatenate([silence(2), say("start a timer for ten minutes")]), RATE).to_dict()
    assert list(json.loads(json.dumps(record))) == [
        *("id", "text", "intent", "confidence", "slots", "words"),
        *("asr_text", "rejection_reason", "additional_commands", "superseded_result_id"),
    ]
    (slot,) = record["slots"]
    assert (slot["value"], slot["heard"]) == (10, "ten")
    assert (slot["start"], slot["end"]) == pytest.approx((2.3 + 18 * 0.08, 2.3 + 21 * 0.08), abs=0.1)


@pytest.mark.parametrize("text", ["um stop", "stop please", "turn on uh the kitchen lights thank you"])
def test_hesitation_and_politeness_are_no_reason_to_reject(model, say, text):
    assert model.understand(say(text), RATE).intent


@pytest.mark.parametrize(
    "text", ["don't stop", "spin", "turn on the garage lights", "start a timer for ten seconds", "what a lovely day"]
)
def test_a_near_miss_is_rejected_and_still_transcribed(model, say, text):
    result = model.understand(say(text), RATE)
    assert (meaning(result), result.text) == ((None, {}), text)


@pytest.mark.parametrize(
    "samples", [silence(0), silence(0.01), silence(3), np.random.default_rng(0).normal(0, 0.1, RATE)]
)
def test_silence_and_noise_give_no_intent(home_model, samples):
    assert meaning(entendre.load(home_model).understand(samples, RATE)) == (None, {})


def test_the_threshold_can_be_set_per_call_and_per_model(model, model_of, say, demo_folder):
    assert model.understand(say("spin"), RATE, threshold=0).intent == "Stop"
    assert model.understand(say("spin"), RATE).intent is None
    lax = model_of((demo_folder / "home.yaml").read_text(), threshold=0)
    assert lax.understand(say("spin"), RATE).intent == "Stop"


def test_a_doubtful_value_has_a_lower_confidence(model, say):
    clear = model.understand(say("set a timer for sixty minutes"), RATE).slots[0]
    both = (say("set a timer for sixty minutes") + say("set a timer for fifty minutes")) / 1.5
    assert model.understand(both, RATE, threshold=0).slots[0].confidence < 0.7 < 0.9 < clear.confidence


def test_an_open_slot_takes_any_words(model, say):
    assert meaning(model.understand(say("add zesty quux to my list"), RATE)) == ("AddToList", {"item": "zesty quux"})
    assert meaning(model.parse("Add 2 Kölsch to my list.")) == ("AddToList", {"item": "2 Kölsch"})


def test_lists_and_intents_can_change_for_one_call(model, say):
    audio, rooms = say("turn on the attic light"), {"room": {"attic": 7, "Hall 2": 8}}
    assert meaning(model.understand(audio, RATE, lists=rooms))[1]["room"] == 7
    assert meaning(model.parse("turn on the hall two light", lists=rooms))[1]["room"] == 8
    assert model.parse("turn on the kitchen light", lists=rooms).intent is None
    assert model.understand(audio, RATE).intent is None
    assert model.understand(say("stop"), RATE, intents=["StartTimer"]).intent is None
    assert model.parse("stop", intents=["Stop"]).intent == "Stop"
    with pytest.raises(InputError, match="did you mean 'room'"):
        model.parse("stop", lists={"rooms": []})


def test_alternatives_differ_in_meaning(model, say):
    both = (say("set a timer for sixty minutes") + say("set a timer for fifty minutes")) / 1.5
    first, second = model.alternatives(both, RATE, n=2)
    assert {first.slots[0].value, second.slots[0].value} == {50, 60}


def test_no_command_of_a_long_recording_is_lost(model, say):
    parts = [
        *(say("stop"), silence(3), say("nothing to see here"), silence(3)),
        *(say("turn on the kitchen lights "), say("set a timer for two minutes"), silence(3)),  # barely a pause
        *(say("set the bedroom light"), silence(0.7), say("to ten percent"), silence(3)),  # a long hesitation
    ]
    results = list(model.utterances(np.concatenate(parts * 2), RATE))
    assert [result.intent for result in results] == ["Stop", None, "SwitchLights", "StartTimer", "SetBrightness"] * 2
    assert len({result.id for result in results}) == len(results)
    assert all(result.start <= result.words[0].start < result.words[-1].end <= result.end for result in results)


def test_memory_does_not_grow_with_the_recording(model, say, tmp_path):
    peaks = []
    for repeats in (15, 90):
        soundfile.write(tmp_path / "long.wav", np.tile(np.concatenate([say("stop"), silence(2)]), repeats), RATE)
        tracemalloc.start()
        assert sum(result.intent == "Stop" for result in model.utterances(tmp_path / "long.wav")) == repeats
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_a_transcriber_takes_up_the_spelling_of_its_text(tone_base, say, tmp_path):
    (tmp_path / "jargon.txt").write_text("Restart the kubelet.\nThe kubelet is down.\n")
    build(None, tmp_path / "adapted", str(tone_base), texts=[tmp_path / "jargon.txt"])
    adapted, audio = (
        entendre.load(tmp_path / "adapted"),
        (say("restart the cubelet") + say("restart the kubelet")) / 1.5,
    )
    assert adapted.understand(audio, RATE).text == "restart the kubelet"
    assert meaning(result := adapted.understand(say("quite another matter"), RATE)) == (None, {})
    assert result.text == "quite another matter"


def test_running_a_model_never_imports_torch(tone_model, demo_folder):
    code = "import sys, entendre; entendre.load(sys.argv[1]).understand(sys.argv[2]); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, tone_model, demo_folder / "1-lights.opus"]).returncode == 0


def test_audio_may_come_in_pieces_at_any_rate(tone_model, say):
    model, samples = entendre.load(tone_model), soxr.resample(say("stop"), 16_000, 44_100)
    whole = model.understand(samples, 44_100)
    assert whole.intent == "Stop"
    assert model.understand(iter(np.array_split(samples, 7)), 44_100).to_dict() == whole.to_dict()
