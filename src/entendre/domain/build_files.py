"""Reading the files and directories of one build, in which templates, lists and examples may be mixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from entendre.domain.examples import (
    TextExample,
    has_example_columns,
    move_clitics_out,
    parse_rasa_documents,
    read_line_examples,
)
from entendre.domain.fields import mapping_at, merge_documents
from entendre.domain.hassil_yaml import read_list
from entendre.domain.read import parse_domain
from entendre.domain.sources import DOCUMENT_SUFFIXES, is_home_assistant_source, list_directory_files, read_documents
from entendre.domain.templates import Domain, ValueList
from entendre.errors import InputError
from entendre.io.files import PathLike, plain_suffix
from entendre.io.yaml_file import Text

_LINE_SUFFIXES = (".txt", ".tsv", ".csv")
_NOTE_NAMES = ("readme", "license", "licence", "requirements")
_RASA_DIALOGUE_KEYS = frozenset({"version", "stories", "rules"})
_SHARED_KEYS = ("language", "lists", "expansion_rules")  # what a Rasa file may add to the templates


@dataclass(frozen=True)
class DomainFiles:
    templates: Domain  # it has no sentences if there are only examples
    examples: list[TextExample]
    definitions: dict[Any, Any]  # the `lists` and `expansion_rules` of all files

    @property
    def language(self) -> str:
        return self.templates.language

    @property
    def list_names(self) -> list[Text]:
        return list(mapping_at(self.definitions, "lists"))

    def find_slot_list(self, slot: str) -> ValueList | None:
        """The list of the same name as a slot in the examples, or as its Rasa entity: `city` for `city.to`."""
        names = {str(name): name for name in self.list_names}
        name = names.get(slot) or names.get(slot.rpartition(".")[0])
        return read_list(self.definitions, name, self.language) if name else None


def read_domain_files(sources: Sequence[PathLike], language: str | None, default_language: str = "en") -> DomainFiles:
    """`language` overrides that of the files, which overrides `default_language`."""
    line_files: list[Path] = []
    documents = []
    for source in map(Path, sources):
        if plain_suffix(source) in _LINE_SUFFIXES and not source.is_dir():
            line_files.append(source)
            continue
        documents += read_documents(source, language or default_language)
        if source.is_dir() and not is_home_assistant_source(source):
            files = list_directory_files(source, _LINE_SUFFIXES)
            line_files += [file for file in files if file.stem.lower() not in _NOTE_NAMES and file.stat().st_size]
    examples = []
    for path in {path.resolve(): path for path in line_files}.values():
        if plain_suffix(path) == ".csv" and not has_example_columns(path):
            raise InputError(f"{path}:1: a CSV file of examples has two columns, an intent and a sentence")
        examples += read_line_examples(path)
    rasa_documents = [document for document in documents if document.get("nlu")]
    examples += parse_rasa_documents({_get_path(document): document for document in rasa_documents})
    documents = [
        {key: value for key, value in document.items() if key in _SHARED_KEYS or not _is_rasa(document)}
        for document in documents
    ]
    templates = parse_domain(documents, sources, language, default_language)
    if not templates.sentences and not examples:
        raise InputError(f"{', '.join(map(str, sources))}: the domain has no sentences; it needs templates or examples")
    examples = [example._replace(tokens=move_clitics_out(example.tokens, templates.language)) for example in examples]
    shared = [{key: value for key, value in document.items() if key in _SHARED_KEYS} for document in documents]
    return DomainFiles(templates, examples, merge_documents(shared))


def list_source_files(sources: Sequence[Path]) -> list[Path]:
    """Every file that a build of `sources` may read."""
    suffixes = (*DOCUMENT_SUFFIXES, *_LINE_SUFFIXES)
    return [file for path in sources for file in (list_directory_files(path, suffixes) if path.is_dir() else [path])]


def _is_rasa(document: dict[Any, Any]) -> bool:
    """Stories, rules and responses count, and are ignored."""
    return "nlu" in document or ("intents" not in document and not _RASA_DIALOGUE_KEYS.isdisjoint(document))


def _get_path(document: dict[Any, Any]) -> str:
    return next(iter(document)).source_location.rpartition(":")[0]
