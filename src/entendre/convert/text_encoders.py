"""Choosing a pretrained text encoder, and converting it to int8 ONNX once."""

import shutil
from pathlib import Path

from filelock import FileLock

from entendre.convert.bases import get_cache_path
from entendre.convert.checkpoint import Checkpoint
from entendre.convert.download import download
from entendre.convert.graphs.bert import write_text_encoder
from entendre.convert.graphs.writer import open_graph_writer
from entendre.errors import InputError
from entendre.io.outputs import write_atomically
from entendre.nlu.statistical.text_encoder import ENCODER_FILE, MAX_TOKENS, TOKENIZER_FILE
from entendre.text.locale import base_language

ENGLISH_ENCODER = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_ENCODER_LANGUAGES = (  # noqa: SIM905
    "ar bg ca cs da de el es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb nl no pl pt ro "
    "ru sk sl sq sr sv th tr uk ur vi zh"
).split()
_CONVERSION_VERSION = 1  # increment when the converted files change, to invalidate cached ones


def get_default_text_encoder(language: str) -> str | None:
    """None if no default encoder was trained on `language`."""
    if base_language(language) == "en":
        return ENGLISH_ENCODER
    return MULTILINGUAL_ENCODER if base_language(language) in _ENCODER_LANGUAGES else None


def convert_text_encoder(name: str) -> Path:
    """The cached directory of the converted encoder. `name` is a Hugging Face model or a transformers directory."""
    target = get_cache_path("text-encoders", name, _CONVERSION_VERSION)
    with FileLock(target.with_name(f".{target.name}.lock")):
        if not all((target / file).is_file() for file in (ENCODER_FILE, TOKENIZER_FILE)):
            source = download(name)
            for pattern in ("config.json", "tokenizer.json", "*.safetensors"):
                if not any(source.glob(pattern)):
                    raise InputError(f"{name}: not a text encoder: it has no {pattern}")
            with write_atomically(target) as draft:
                draft.mkdir()
                with open_graph_writer(draft / ENCODER_FILE, Checkpoint(source)) as graph:
                    write_text_encoder(graph, MAX_TOKENS)
                shutil.copyfile(source / "tokenizer.json", draft / TOKENIZER_FILE)
    return target
