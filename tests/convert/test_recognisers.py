import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

from entendre.acoustic.ctc import CtcModel
from entendre.audio.read import read_audio
from entendre.convert.recognisers import convert_recogniser
from entendre.errors import InputError

WAV2VEC2_CONFIG = {
    "vocab_size": 9,
    "pad_token_id": 8,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "conv_dim": [16] * 7,
    "num_conv_pos_embeddings": 16,
    "num_conv_pos_embedding_groups": 4,
}


@pytest.fixture(scope="module")
def samples(demo_folder):
    return read_audio(demo_folder / "1-lights.opus")


def assert_matches_logits(directory, output_directory, samples, logits):
    """The tolerance covers int8 weights and activations; the log-probabilities span several nats."""
    model = CtcModel(output_directory, convert_recogniser(directory, "tiny", output_directory), threads=1)
    actual = model.compute_log_probs(samples)
    expected = logits[0].log_softmax(-1).numpy()[: len(actual)]
    assert len(actual) == pytest.approx(len(samples) / 16_000 / model.frame_s, abs=1.5)
    assert np.abs(actual - expected)[:-1].mean() < 0.04
    assert model.units.topology.pieces == (None, " a", " b", "a", "b", " a", " ab", ".", None)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_parakeet_matches_transformers(save_checkpoint, encoder_config, samples, tmp_path, dtype):
    config = transformers.ParakeetCTCConfig(vocab_size=9, pad_token_id=8, encoder_config=encoder_config)
    model = transformers.ParakeetForCTC(config)
    directory = save_checkpoint(model, dtype)
    features = transformers.ParakeetFeatureExtractor()(samples, sampling_rate=16_000, return_tensors="pt")
    assert_matches_logits(directory, tmp_path, samples, model(**features).logits)


@pytest.mark.parametrize(
    "variant",
    [{}, {"do_stable_layer_norm": True, "feat_extract_norm": "layer", "conv_bias": True, "adapter_attn_dim": 8}],
    ids=["base", "mms"],
)
def test_wav2vec2_matches_transformers(save_checkpoint, samples, tmp_path, variant):
    model = transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(**WAV2VEC2_CONFIG, **variant))
    directory = save_checkpoint(model)
    features = transformers.Wav2Vec2FeatureExtractor()(samples, sampling_rate=16_000, return_tensors="pt")
    assert_matches_logits(directory, tmp_path, samples, model(**features).logits)


def test_a_checkpoint_without_a_head_or_with_truncated_weights_is_refused(save_checkpoint, tmp_path):
    directory = save_checkpoint(transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**WAV2VEC2_CONFIG)))
    with pytest.raises(InputError, match="has no tensor"):
        convert_recogniser(directory, "tiny", tmp_path)
    (directory / "model.safetensors").write_bytes((directory / "model.safetensors").read_bytes()[:-100])
    with pytest.raises(InputError, match=r"model\.safetensors: truncated"):
        convert_recogniser(directory, "tiny", tmp_path)


def test_conversion_imports_neither_torch_nor_transformers():
    code = "import sys, entendre.convert.recognisers; assert not {'torch', 'transformers'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
