"""A language of four letters, spoken in tones, and a Whisper with random weights that is enough to hear it."""

import json
import random

import pytest
import soundfile

NAMES, COLOURS = ["aho", "vah", "oavha"], ["hovo", "ova"]


@pytest.fixture(scope="session")
def feature_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def _own_cache(feature_cache, monkeypatch):
    monkeypatch.setenv("ENTENDRE_CACHE", str(feature_cache))


@pytest.fixture(scope="session")
def tiny_whisper(tmp_path_factory):
    import torch
    import transformers

    sizes = {"d_model": 64, "encoder_layers": 2, "encoder_attention_heads": 2, "encoder_ffn_dim": 64, "init_std": 0.1}
    decoder = {"decoder_layers": 1, "decoder_attention_heads": 2, "decoder_ffn_dim": 8, "max_target_positions": 4}
    tokens = {"vocab_size": 4, "pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 0, "decoder_start_token_id": 0}
    torch.manual_seed(0)
    model = transformers.WhisperModel(transformers.WhisperConfig(**sizes, **decoder, **tokens))
    with torch.no_grad():  # its stem passes on the mel bands of the tones, and not those of the murmur under them
        model.encoder.conv1.weight.zero_()[:, 64:, 1] = 20 * torch.eye(16).repeat(4, 1)
        torch.nn.init.dirac_(model.encoder.conv2.weight)
    model.save_pretrained(folder := tmp_path_factory.mktemp("whisper"))
    return folder


@pytest.fixture(scope="session")
def write_rows():
    def write(path, rows):
        path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def tone_rows(say, tmp_path_factory):
    """Tagged rows. Only the first word tells the intent, and only a word itself tells its concept."""
    folder, rng, rows = tmp_path_factory.mktemp("tones"), random.Random(0), []
    for number in range(30):
        intent, verb = [("call", "ha"), ("paint", "vo")][number % 2]
        slots = rng.sample([("name", rng.choice(NAMES)), ("colour", rng.choice(COLOURS))], rng.randint(1, 2))
        soundfile.write(audio := folder / f"{number}.wav", say(" ".join([verb, *(word for _, word in slots)])), 16_000)
        text = " ".join([verb, *(f"<{name} {word} >" for name, word in slots)])
        rows.append({"audio": audio, "text": text, "intent": intent})
    return rows
