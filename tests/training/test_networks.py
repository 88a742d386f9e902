"""The networks and their front ends, against torch and transformers."""

import numpy as np
import pytest
import torch
import transformers

from entendre.convert.encoders import load_encoder
from entendre.convert.export import export_onnx
from entendre.convert.frontends import Spectrum
from entendre.runtime.onnx import open_network
from entendre.training.neural.batches import TrainingItem, sample_epoch
from entendre.training.neural.deepspeech import DeepSpeech
from entendre.training.neural.head import EncoderHead

SAMPLES = 0.1 * torch.randn(1, 16_000, generator=torch.Generator().manual_seed(1))


@torch.no_grad()
def encoded(folder, samples):
    encoder = load_encoder(folder, 2)
    return torch.nn.Sequential(encoder.stem, *encoder.layers)(samples)


def test_the_spectrum_is_torchs():
    window = torch.hann_window(400)
    expected = torch.stft(SAMPLES, 512, 160, 400, window, pad_mode="constant", return_complex=True).abs().square()
    torch.testing.assert_close(Spectrum(window, 512, 160)(SAMPLES), expected.mT, atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_whisper_without_its_padding_stays_close_to_whisper_with_it(tiny_whisper):
    encoder = transformers.WhisperModel.from_pretrained(tiny_whisper).encoder
    mels = transformers.WhisperFeatureExtractor()(SAMPLES[0].numpy(), sampling_rate=16_000, return_tensors="pt")
    expected = encoder(mels.input_features).last_hidden_state[0, :50]
    found = encoder.layer_norm(encoded(tiny_whisper, SAMPLES))[0, :50]
    assert torch.cosine_similarity(found, expected).min() > 0.99
    assert encoded(tiny_whisper, torch.zeros(1, 31 * 16_000)).shape[1] > 1500


@pytest.mark.parametrize("stable", [False, True])
@torch.no_grad()
def test_wav2vec2_is_transformers(stable, tmp_path):
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.Wav2Vec2Config(**sizes, conv_dim=[16] * 7, do_stable_layer_norm=stable)
    (model := transformers.Wav2Vec2Model(config).eval()).save_pretrained(tmp_path)
    found = encoded(tmp_path, SAMPLES)
    expected = model((SAMPLES - SAMPLES.mean()) / SAMPLES.std()).last_hidden_state
    torch.testing.assert_close(model.encoder.layer_norm(found) if stable else found, expected, atol=1e-3, rtol=1e-3)


@torch.no_grad()
def test_parakeet_is_transformers(tmp_path):
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.ParakeetCTCConfig(
        encoder_config=sizes | {"subsampling_conv_channels": 8, "initializer_range": 0.2}
    )
    (model := transformers.ParakeetForCTC(config).eval()).save_pretrained(tmp_path)
    mels = transformers.ParakeetFeatureExtractor()(SAMPLES[0].numpy(), sampling_rate=16_000, return_tensors="pt")
    expected = model.encoder(mels.input_features[:, :-1]).last_hidden_state
    assert torch.cosine_similarity(encoded(tmp_path, SAMPLES)[0], expected[0]).min() > 0.999


@pytest.mark.parametrize(
    ("make", "frames"),
    [
        (lambda: EncoderHead([], 32, 9, 0.02, 5), 22),
        (lambda: EncoderHead([], 32, 9, 0.08, 5), 84),
        (lambda: DeepSpeech(2, 8, 9, 0.01, 5), 11),
    ],
)
@torch.no_grad()
def test_a_clip_scores_the_same_alone_and_in_a_padded_batch(make, frames):
    torch.manual_seed(0)
    network, features = make().eval(), torch.randn(2, 48, 9)
    for parameter in network.parameters():
        parameter += 0.05 * torch.randn_like(parameter)  # some start at zero
    alone = network(features[:1, :21])
    assert alone.shape == (1, frames, 5)
    torch.testing.assert_close(network(features, torch.tensor([21, 48]))[:1, :frames], alone, atol=1e-4, rtol=1e-4)


def test_an_epoch_has_each_utterance_once_with_room_for_its_target_and_little_padding():
    rng = np.random.default_rng(0)
    items = [
        TrainingItem([(str(index), frames)], [], frames - 1)
        for index, frames in enumerate(rng.integers(50, 500, 400).tolist())
    ]
    batches = sample_epoch(items, 1600, rng)
    samples = [sample for batch in batches for sample in batch]
    assert sorted(int(sample.file) for sample in samples) == list(range(400))
    assert all(sample.frames >= items[int(sample.file)].fewest_frames for sample in samples)
    padded = [len(batch) * max(sample.frames for sample in batch) for batch in batches]
    assert max(padded) <= 1600
    assert sum(padded) < 1.05 * sum(sample.frames for sample in samples)


@torch.no_grad()
def test_the_exported_deepspeech_takes_any_length(tmp_path):
    torch.manual_seed(0)
    network = DeepSpeech(2, 8, 9, 0.01, 5).eval()
    export_onnx(network, (torch.zeros(1, 100, 9),), tmp_path / "head.onnx", quantise=False)
    session = open_network(tmp_path / "head.onnx")
    for features in (torch.randn(1, 21, 9), torch.randn(1, 300, 9)):
        (found,) = session.run(None, {"features": features.numpy()})
        np.testing.assert_allclose(found, network(features), atol=1e-4)
