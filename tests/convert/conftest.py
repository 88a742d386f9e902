"""Tiny transformers checkpoints with random weights."""

import json

import pytest

PIECES = ["<unk>", "▁a", "▁b", "a", "b", "▁A", "▁ab", ".", "<pad>"]
ENCODER_CONFIG = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "subsampling_conv_channels": 8,
}


@pytest.fixture(scope="session")
def save_checkpoint(tmp_path_factory):
    """Randomise every tensor of a model, batch-norm statistics included, and save it with a tokenizer of PIECES."""
    import torch

    def save(model, dtype=torch.float32):
        directory = tmp_path_factory.mktemp("checkpoint")
        generator = torch.Generator().manual_seed(0)
        for name, tensor in model.state_dict().items():
            if tensor.is_floating_point():
                noise = torch.randn(tensor.shape, generator=generator)
                is_gain = tensor.ndim == 1 and name.endswith(("weight", "running_var"))
                tensor.copy_(noise / tensor[0].numel() ** 0.5 if tensor.ndim > 1 else is_gain + 0.2 * noise)
        model.to(dtype).save_pretrained(directory)
        (directory / "vocab.json").write_text(json.dumps({piece: index for index, piece in enumerate(PIECES)}))
        (directory / "preprocessor_config.json").write_text('{"do_normalize": true}')
        model.float().eval().requires_grad_(False)
        return directory

    return save


@pytest.fixture(scope="session")
def encoder_config():
    return ENCODER_CONFIG
