"""What a network is made of: a frozen part that turns samples into features, and a part that learns."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from entendre.audio import SAMPLE_RATE
from entendre.convert.bases import model_card
from entendre.convert.download import download
from entendre.errors import InputError
from entendre.io.files import read_text
from entendre.model.directory import SETTINGS_FILE, read_settings
from entendre.runtime.hub import get_snapshot_revision
from entendre.text.locale import base_language
from entendre.text.tags import SemanticTag
from entendre.training.options import TrainOptions

DEFAULT_BASE = "openai/whisper-small"
FROM_SCRATCH = {"deepspeech2": (32, 800), "deepspeech2-small": (8, 128)}  # convolution channels, LSTM width
NETWORK_CONFIG_FILE, WEIGHTS_FILE, ENCODER_FILE = "network.json", "network.safetensors", "encoder.onnx"
FRAME_S = 0.02  # of every network's output: room for 50 letters, jamo or tags a second
SPECTRUM_WINDOW = 320


class NetworkConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    base: str
    revision: str | None = None  # of `base` on the Hugging Face Hub
    licence: Any = None
    layers: int = 0  # of the encoder, frozen and tuned together
    tuned_layers: int = 0
    feature_width: int
    feature_s: float
    width: int = 256  # of the head, or of each LSTM
    channels: int = 0  # of DeepSpeech's convolutions
    units: list[str | SemanticTag | None] = [None, " "]  # the blank comes first

    @property
    def from_scratch(self) -> bool:
        return self.base in FROM_SCRATCH

    @property
    def provenance(self) -> dict[str, Any]:
        """The entries of model.json that identify the pretrained encoder."""
        return {"base": self.base, "base_revision": self.revision, "base_licence": self.licence}

    @classmethod
    def read(cls, directory: Path) -> "NetworkConfig":
        try:
            return cls.model_validate_json(read_text(directory / NETWORK_CONFIG_FILE))
        except ValidationError as error:
            raise InputError(f"{directory / NETWORK_CONFIG_FILE}: damaged; copy or train the model again") from error


def find_trained_base(options: TrainOptions) -> Path | None:
    """The base, if it is a network that was trained here and whose weights are to be taken up."""
    if options.base is None or not Path(options.base, NETWORK_CONFIG_FILE).exists():
        return None
    read_settings(options.base)
    if options.layers is not None or options.tuned_layers is not None:
        raise InputError(f"{options.base}: its layers were chosen when it was trained; leave out the layer options")
    return Path(options.base)


def create_network_config(options: TrainOptions) -> NetworkConfig:
    """The network for a base that was not trained here."""
    name = options.base or DEFAULT_BASE
    if name in FROM_SCRATCH:
        if options.layers is not None or options.tuned_layers is not None:
            raise InputError(f"{name} has no pretrained layers; leave out the layer options")
        channels, width = FROM_SCRATCH[name]
        bins = SPECTRUM_WINDOW // 2 + 1
        return NetworkConfig(base=name, feature_width=bins, feature_s=FRAME_S / 2, width=width, channels=channels)
    if Path(name, SETTINGS_FILE).exists():
        name = _read_base_name(name)
    source = download(name)
    depth, width, feature_s, knows_language = _describe_encoder(name, source, base_language(options.language))
    # The top layers of a recogniser are given over to its own languages. For any other, the middle is better.
    layers = options.layers or max(depth if knows_language else depth // 2, min(options.tuned_layers or 0, depth), 1)
    if layers > depth or (options.tuned_layers or 0) > layers:
        raise InputError(f"{name} has {depth} layers; --layers cannot exceed that, nor --tuned-layers exceed --layers")
    return NetworkConfig(
        base=str(source.resolve()) if Path(name).is_dir() else name,
        revision=get_snapshot_revision(source),
        licence=model_card(source).get("license"),
        layers=layers,
        tuned_layers=options.tuned_layers or 0,
        feature_width=width,
        feature_s=feature_s,
    )


def _read_base_name(directory: str) -> str:
    settings = read_settings(directory)
    if settings.acoustic.kind == "hmm" or not settings.provenance.get("base"):
        raise InputError(f"{directory}: holds no neural encoder to train on; for an HMM, add --acoustic hmm")
    return settings.provenance["base"]


def _describe_encoder(name: str, source: Path, language: str) -> tuple[int, int, float, bool]:
    """An encoder's depth, width and seconds per frame, and whether it was trained on the language."""
    from transformers import AutoConfig

    try:
        config = AutoConfig.from_pretrained(source)
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: neither a model folder nor a transformers model with a config.json") from error
    if not any(source.glob("*.safetensors")):
        raise InputError(f"{name}: has no safetensors weights; pickled weights are never loaded")
    known = model_card(source).get("language") or [language]
    knows = language in ([known] if isinstance(known, str) else known) or "multilingual" in known
    if config.model_type == "whisper":
        return config.encoder_layers, config.d_model, 0.02, knows
    if config.model_type == "wav2vec2":
        return config.num_hidden_layers, config.hidden_size, config.inputs_to_logits_ratio / SAMPLE_RATE, knows
    if config.model_type in ("parakeet_ctc", "parakeet_tdt"):
        return config.encoder_config.num_hidden_layers, config.encoder_config.hidden_size, 0.08, knows
    raise InputError(f"{name}: a {config.model_type} model; the encoders are Whisper, Parakeet and wav2vec2")
