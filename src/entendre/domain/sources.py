"""From the files and directories that a user names to YAML documents."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from entendre.domain.intents_repository import is_intents_repository, read_intents_repository
from entendre.errors import InputError, format_suggestion
from entendre.io.files import PathLike
from entendre.io.yaml_file import read_yaml
from entendre.text.locale import base_language

INTENTS_PACKAGE = "home-assistant-intents"
CUSTOM_SENTENCES = "custom_sentences"

DOCUMENT_SUFFIXES = (".yaml", ".yml", ".json")


def is_home_assistant_source(source: PathLike) -> bool:
    """Whether `source` is the intents package, a checkout of its repository, or a `custom_sentences` directory."""
    path = Path(source)
    return bool(_find_package_data(path)) or is_intents_repository(path) or path.resolve().name == CUSTOM_SENTENCES


def read_documents(source: PathLike, language: str) -> list[dict[Any, Any]]:
    """`language` selects among the languages of a Home Assistant source."""
    path = Path(source)
    if data_directory := _find_package_data(path):
        return [_read_document(_select_language(sorted(data_directory.glob("*.json")), language, source))]
    if is_intents_repository(path):
        return [
            read_intents_repository(path, _select_language(_list_directories(path / "sentences"), language, source))
        ]
    if not path.is_dir():
        return [_read_document(path)]
    if path.resolve().name == CUSTOM_SENTENCES and (directories := _list_directories(path)):
        path = _select_language(directories, language, source)
    files = list_directory_files(path, DOCUMENT_SUFFIXES)
    return [_check_document(document, file) for file in files if (document := read_yaml(file)) is not None]


def list_directory_files(directory: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The files under `directory`, without hidden ones and those of a model that was built there."""
    models = [marker.parent for marker in directory.rglob("model.json")]
    return [
        file
        for file in sorted(directory.rglob("*"))
        if file.suffix.lower() in suffixes and not any(part[0] == "." for part in file.relative_to(directory).parts)
        if not any(map(file.is_relative_to, models))
    ]


def _find_package_data(path: Path) -> Path | None:
    if str(path) == INTENTS_PACKAGE and not path.exists():
        if not (spec := find_spec("home_assistant_intents")) or not spec.origin:
            raise InputError(f"{path}: the package is not installed; run: pip install {INTENTS_PACKAGE}")
        return Path(spec.origin).with_name("data")
    return path / "data" if path.name == "home_assistant_intents" and (path / "data").is_dir() else None


def _list_directories(parent: Path) -> list[Path]:
    return sorted(path for path in parent.iterdir() if path.is_dir() and not path.name.startswith("."))


def _select_language(paths: list[Path], language: str, source: PathLike) -> Path:
    by_code = {path.stem.lower(): path for path in paths}
    if path := by_code.get(language.lower().replace("_", "-")) or by_code.get(base_language(language)):
        return path
    raise InputError(f"{source}: has no sentences for --language {language}; {format_suggestion(language, by_code)}")


def _read_document(path: Path) -> dict[Any, Any]:
    return _check_document(read_yaml(path), path)


def _check_document(document: Any, path: Path) -> dict[Any, Any]:
    if not isinstance(document, dict):
        raise InputError(f"{path}: not a domain: expected hassil's `intents:`, Rhino's `context:` or Rasa's `nlu:`")
    return document
