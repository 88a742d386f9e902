"""Finding a base model: a model folder as it is, or a pretrained recogniser, converted once and cached."""

import hashlib
import json
from pathlib import Path
from typing import Any

from entendre.acoustic.whisper import get_whisper_language
from entendre.convert.download import download
from entendre.errors import InputError
from entendre.io.files import get_cache_directory
from entendre.io.outputs import open_scratch_directory
from entendre.model.directory import SETTINGS_FILE, save_model
from entendre.model.settings import ModelSettings
from entendre.runtime.hub import PINNED_REVISIONS, get_snapshot_revision
from entendre.runtime.progress import working
from entendre.text.locale import base_language

ENGLISH = "nvidia/parakeet-ctc-0.6b"
EUROPEAN = "nvidia/parakeet-tdt-0.6b-v3"
_EUROPEAN_LANGUAGES = "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split()  # noqa: SIM905
MULTILINGUAL = "openai/whisper-small"
_OTHER_LANGUAGES = (  # noqa: SIM905
    "af am ar as az ba be bn bo br bs ca cy eu fa fo gl gu ha haw he hi ht hy id is ja jw ka kk km kn ko la lb ln lo "
    "mg mi mk ml mn mr ms my ne nn no oc pa ps sa sd si sn so sq sr su sw ta te tg th tk tl tr tt ur uz vi yi yo zh"
).split()
_CONVERSION = 1  # raise it when converting gives different files, so that caches are made again


def default_base(language: str) -> str:
    if get_whisper_language(language) in _OTHER_LANGUAGES:
        return MULTILINGUAL
    if base_language(language) not in _EUROPEAN_LANGUAGES:
        raise InputError(
            f"no pretrained base knows the language {language!r}; "
            "train a model on some transcribed speech with `entendre train`, then give it as --base"
        )
    return ENGLISH if base_language(language) == "en" else EUROPEAN


def converted(name: str) -> Path:
    """The model folder for a name on the Hugging Face Hub, a transformers folder, or a model folder."""
    local = Path(name)
    if (local / SETTINGS_FILE).exists():
        return local
    target = get_cache_path("bases", name, _CONVERSION)
    if not (target / SETTINGS_FILE).exists():
        with open_scratch_directory(target.with_name(f"{target.name}-parts")) as scratch:
            if not (target / SETTINGS_FILE).exists():  # a second build waits for the first, and then finds its result
                _convert(name, target, scratch)
    return target


def get_cache_path(kind: str, name: str, conversion_version: int) -> Path:
    """Where the conversion of a pretrained model is cached. The path changes when a local directory's files do."""
    local = Path(name)
    stamp = [(file.name, file.stat().st_mtime_ns) for file in sorted(local.iterdir())] if local.is_dir() else None
    key = [conversion_version, name, stamp or PINNED_REVISIONS.get(name)]
    digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:12]
    return get_cache_directory(kind) / f"{local.name}-{digest}"


def model_card(source: Path) -> dict[str, Any]:
    """What a pretrained model's README states about it, such as `license` and `language`."""
    from huggingface_hub import metadata_load

    return (metadata_load(source / "README.md") if (source / "README.md").exists() else None) or {}


def _convert(name: str, target: Path, scratch: Path) -> None:
    source = download(name)
    if not (source / "config.json").exists() or not any(source.glob("*.safetensors")):
        raise InputError(f"{name}: has neither {SETTINGS_FILE}, nor config.json and safetensors weights")
    with working(f"Converting {name} to int8 ONNX; this happens once"):
        from entendre.convert.recognisers import convert_recogniser

        card = model_card(source)
        acoustic = convert_recogniser(source, name, scratch)
        languages = card.get("language") or "en"
        settings = ModelSettings(
            language=languages if isinstance(languages, str) else languages[0],
            acoustic=acoustic,
            second_look=acoustic.kind == "ctc",
            provenance={
                "base": name,
                "base_revision": get_snapshot_revision(source),
                "base_licence": card.get("license"),
            },
        )
        save_model(target, settings, {file.name: file for file in scratch.iterdir()})
