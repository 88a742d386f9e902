"""The converted text encoders against transformers, on tiny random networks."""

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from entendre.convert.text_encoders import convert_text_encoder
from entendre.errors import InputError
from entendre.nlu.statistical.text_encoder import TextEncoder

PIECES = ["[UNK]", "[PAD]", "play", "##ing", "jazz", "now"]


@pytest.mark.parametrize("model_type", ["bert", "mpnet", "xlm-roberta"])
def test_embeddings_match_transformers(model_type, tmp_path, monkeypatch):
    monkeypatch.setenv("ENTENDRE_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 4, "intermediate_size": 48}
    config = transformers.AutoConfig.for_model(model_type, vocab_size=len(PIECES), initializer_range=0.15, **sizes)
    network = transformers.AutoModel.from_config(config).eval()
    network.save_pretrained(tmp_path / "source")
    tokenizer = Tokenizer(models.WordPiece({piece: index for index, piece in enumerate(PIECES)}))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "source" / "tokenizer.json"))
    encoder = TextEncoder(convert_text_encoder(str(tmp_path / "source")))

    words = ["playing", *["jazz", "now"] * 10]
    with torch.no_grad():
        states = network(torch.tensor([[2, 3, *[4, 5] * 10]]), output_hidden_states=True).hidden_states
    embedding, _ = encoder.encode([words, words[::-1]])
    np.testing.assert_allclose(embedding.sentence[1], states[4][0].mean(axis=0), atol=0.06)
    np.testing.assert_allclose(embedding.words[0, 1], states[2][0, :2].mean(axis=0), atol=0.12)
    np.testing.assert_allclose(embedding.sentence, encoder.encode([words])[0].sentence, atol=1e-5)


def test_directory_without_a_tokenizer_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("ENTENDRE_CACHE", str(tmp_path / "cache"))
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(InputError, match=r"not a text encoder: it has no tokenizer\.json"):
        convert_text_encoder(str(tmp_path))
