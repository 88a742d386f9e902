from functools import cache

import numpy as np
import pytest
import torch
import transformers

import entendre
from entendre.acoustic.tdt import TdtScorer
from entendre.acoustic.transducer import TransducerEncoding, TransducerModel
from entendre.audio.read import read_audio
from entendre.build import build
from entendre.convert.recognisers import convert_recogniser

BLANK, DURATIONS = 8, [0, 1, 2]


@pytest.fixture(scope="module")
def reference(encoder_config):
    config = transformers.ParakeetTDTConfig(
        vocab_size=9, blank_token_id=BLANK, pad_token_id=BLANK, decoder_hidden_size=16, durations=DURATIONS,
        encoder_config=encoder_config,
    )  # fmt: skip
    return transformers.ParakeetForTDT(config)


@pytest.fixture(scope="module")
def checkpoint(reference, save_checkpoint):
    return save_checkpoint(reference)


@pytest.fixture(scope="module")
def model(checkpoint, tmp_path_factory):
    directory = tmp_path_factory.mktemp("transducer")
    return TransducerModel(directory, convert_recogniser(checkpoint, "tiny", directory), "en", threads=1)


@pytest.fixture(scope="module")
def features(demo_folder):
    samples = read_audio(demo_folder / "1-lights.opus")
    return samples, transformers.ParakeetFeatureExtractor()(samples, sampling_rate=16_000, return_tensors="pt")


def test_the_encoder_and_greedy_decoding_match_transformers(reference, model, features):
    samples, inputs = features
    encoding = model.encode(samples)
    frames = reference.get_audio_features(**inputs).pooler_output[0, : len(encoding.frames)].numpy()
    assert np.abs(encoding.frames - frames)[:-1].mean() < 0.04
    # From the reference's frames, so that int8 rounding cannot change a decision.
    emissions = TransducerEncoding(frames, model.networks, model.settings).emissions
    expected = reference.generate(**inputs, decoder_start_token_id=BLANK, max_new_tokens=15).sequences[0].tolist()
    expected = [token for token in expected if token != BLANK]
    assert len(expected) > 3
    assert [emission.token for emission in emissions[: len(expected)]] == expected


@pytest.mark.parametrize("tokens", [[1, 2], [1, 3, 2], [6, 6, 7, 1]])
def test_a_sequence_scores_the_sum_over_its_alignments(reference, model, features, tokens):
    logits = reference(**features[1], decoder_input_ids=torch.tensor([[BLANK, *tokens]])).logits[0].double()
    token_probs, duration_probs = (part.softmax(-1).numpy() for part in logits.split([9, 3], -1))

    @cache
    def sum_alignments(frame, emitted_count):
        if frame >= len(logits):
            return float(emitted_count == len(tokens))
        total, own_probs = 0.0, token_probs[frame, emitted_count]
        for duration, probability in zip(DURATIONS, duration_probs[frame, emitted_count], strict=True):
            total += probability * own_probs[BLANK] * sum_alignments(frame + max(duration, 1), emitted_count)
            for token in tokens[emitted_count : emitted_count + 1]:
                total += probability * own_probs[token] * sum_alignments(frame + duration, emitted_count + 1)
        return total

    logits = logits[:14]
    frames = reference.get_audio_features(**features[1]).pooler_output[0, :14].numpy()
    scorer = TdtScorer(model.networks, frames, model.networks.create_state())
    prefix = scorer.start()
    for token in tokens:
        _, prefix = scorer.extend([prefix, prefix], [4, token])
    assert prefix.end_log_prob == pytest.approx(np.log(sum_alignments(0, 0)), abs=0.02)


def test_a_built_transducer_scores_hypotheses_over_a_time_span(checkpoint, features, tmp_path, monkeypatch):
    monkeypatch.setenv("ENTENDRE_CACHE", str(tmp_path))
    build(None, tmp_path / "model", str(checkpoint))
    output = entendre.load(tmp_path / "model").encode(features[0])
    encoding = output.encodings[0][1]
    scorer = encoding.create_scorer(0, len(encoding.words))
    prefix = scorer.start()
    for emission in encoding.emissions:
        (prefix,) = scorer.extend([prefix], [emission.token])
    assert -np.inf < prefix.end_log_prob < 0
    word = output.transcript[1]
    score = output.score_hypothesis([word.text], word.start, word.end)
    assert -np.inf < score < 0
    assert output.select(word.start, None).score_hypothesis([word.text], 0, word.end - word.start) == score
    assert output.score_hypothesis(["z"], word.start, word.end) == -np.inf
