"""Reading a transformers directory without transformers, one tensor at a time."""

import json
import math
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  # gives numpy the bfloat16 type, in which many checkpoints are stored
import numpy as np
from safetensors import SafetensorError, safe_open

from entendre.errors import InputError


class Checkpoint:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.config = self.read_json("config.json")
        self._tensor_files: dict[str, Path] = {}
        self.parameter_count = 0
        for path in sorted(directory.glob("model*.safetensors")):  # one file, or shards
            try:
                with safe_open(path, "numpy") as file:
                    self._tensor_files |= dict.fromkeys(names := file.keys(), path)
                    self.parameter_count += sum(math.prod(file.get_slice(name).get_shape()) for name in names)
            except SafetensorError as error:
                raise InputError(f"{path}: truncated or corrupt ({error}); download or copy it again") from error

    @property
    def tensor_names(self) -> list[str]:
        return list(self._tensor_files)

    def has_tensor(self, name: str) -> bool:
        return name in self._tensor_files

    def read_tensor(self, name: str) -> np.ndarray:
        if name not in self._tensor_files:
            raise InputError(f"{self.directory}: has no tensor {name!r}; a base must be a recogniser with its head")
        # Opened for each tensor: the pages of a mapped file count as resident memory until it is closed.
        with safe_open(self._tensor_files[name], "numpy") as file:
            return file.get_tensor(name).astype(np.float32, copy=False)

    def read_json(self, name: str, optional: bool = False) -> Any:
        """The parsed file; with `optional`, an empty mapping if it does not exist."""
        path = self.directory / name
        try:
            return {} if optional and not path.exists() else json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"{path}: missing, or not valid JSON; download or copy it again") from error

    def read_pieces(self) -> list[str | None]:
        """The text of each token id: SentencePiece's word marker becomes a space, and a special token None."""
        settings = self.read_json("tokenizer_config.json", optional=True)
        if tokenizer := self.read_json("tokenizer.json", optional=True):
            vocabulary = tokenizer["model"]["vocab"]
            added_tokens = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
        else:
            vocabulary, added_tokens = self.read_json("vocab.json"), self.read_json("added_tokens.json", optional=True)
        if isinstance(vocabulary, list):  # a unigram model lists (piece, log_prob)
            vocabulary = {piece: index for index, (piece, _) in enumerate(vocabulary)}
        elif isinstance(vocabulary.get(settings.get("target_lang")), dict):  # MMS has a vocabulary for each language
            vocabulary = vocabulary[settings["target_lang"]]
        delimiter = _get_token_text(settings.get("word_delimiter_token", "|"))
        delimiter = delimiter if self.config["model_type"] == "wav2vec2" else " "
        special_tokens = {"<unk>", "<pad>", "<s>", "</s>", *(token for token in added_tokens if len(token) > 1)}
        special_tokens |= {_get_token_text(settings.get(f"{role}_token")) for role in ("unk", "pad", "bos", "eos")}
        pieces = {
            index: " " if piece == delimiter else None if piece in special_tokens else piece.replace("▁", " ")
            for piece, index in (vocabulary | added_tokens).items()
        }
        return [pieces.get(index) or None for index in range(self.config["vocab_size"])]


def _get_token_text(token: Any) -> Any:
    return token["content"] if isinstance(token, dict) else token
