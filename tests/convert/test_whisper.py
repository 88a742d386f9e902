import numpy as np
import pytest
import torch
import transformers

import entendre
from entendre.acoustic.any_script import AnyScriptUnits
from entendre.acoustic.whisper_decoder import align_tokens
from entendre.audio.read import read_audio
from entendre.build import build
from entendre.convert.bases import default_base
from entendre.convert.download import download
from entendre.errors import InputError

TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def model(demo_folder, tmp_path_factory):
    directory = tmp_path_factory.mktemp("whisper") / "home"
    build(demo_folder / "home.yaml", directory, TINY)
    return entendre.load(directory)


def test_a_domain_on_whisper_understands_a_command_and_rejects_other_speech(model, demo_folder):
    result = model.understand(demo_folder / "2-brightness.opus")
    assert {slot.name: slot.value for slot in result.slots}["brightness"] == 40
    times = [time_s for word in result.words for time_s in (word.start, word.end)]
    assert times == sorted(times) and times[-1] - times[0] > 1.5
    assert model.understand(demo_folder / "2-brightness.opus", intents=["StartTimer"]).intent is None


def test_an_open_slot_keeps_the_spaces_and_letters_of_the_transcript(model, demo_folder):
    assert [slot.value for slot in model.understand(demo_folder / "4-shopping.opus").slots] == ["green apples"]


def test_token_probabilities_without_the_padding_are_close_to_those_of_transformers(model, demo_folder):
    samples = read_audio(demo_folder / "1-lights.opus")
    encoding = model.acoustic.encode(samples)
    features = transformers.WhisperFeatureExtractor()(samples, sampling_rate=16_000, return_tensors="pt")
    reference = transformers.WhisperForConditionalGeneration.from_pretrained(download(TINY))
    prompt = model.settings.acoustic.get_prompt("en")
    with torch.no_grad():
        logits = reference(**features, decoder_input_ids=torch.tensor([prompt + encoding.tokens])).logits[0]
    expected = logits[len(prompt) - 1 : -1, :50258].softmax(-1)[range(len(encoding.tokens)), encoding.tokens]
    scorer = encoding.create_scorer(0, len(encoding.words))
    prefix, log_probs = scorer.start(), [0.0]
    for token in encoding.tokens:
        log_probs.append(prefix.next_log_probs[token])
        (prefix,) = scorer.extend([prefix], [token])
    assert len(expected) > 4
    assert np.abs(np.exp(np.diff(log_probs)) - expected.numpy()).mean() < 0.15


def test_the_spoken_word_scores_above_another_in_its_time_span(model, demo_folder):
    output = model.encode(read_audio(demo_folder / "1-lights.opus"))
    word = next(word for word in output.transcript if word.text == "kitchen")
    spoken, other = (output.score_hypothesis([text], word.start, word.end) for text in ("kitchen", "bedroom"))
    assert spoken > -3 and other < spoken - 5


def test_the_base_follows_the_language(tmp_path):
    assert [default_base(code) for code in ("ar", "ko", "zh-CN", "nb")] == ["openai/whisper-small"] * 4
    with pytest.raises(InputError, match="no language 'mdw'"):
        build(None, tmp_path / "model", TINY, "mdw")


@pytest.mark.parametrize("word", ["电灯", "でんき", "부엌", "café", "ሰላም"])
def test_any_script_is_spelt_and_written_back(word):
    units = AnyScriptUnits("acef")
    assert units.write(units.encode([word])) == word


def test_tokens_align_to_planted_attention():
    attention = np.repeat(np.eye(4), [3, 1, 6, 2], axis=1) + np.random.default_rng(0).random((4, 12)) / 20
    assert align_tokens(attention).tolist() == [0, 3, 4, 10]
