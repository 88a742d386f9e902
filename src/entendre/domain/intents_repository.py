"""Reading a checkout of Home Assistant's sentence repository, OHF-Voice/intents, into one hassil document."""

from pathlib import Path
from typing import Any

from entendre.domain.fields import list_at, mapping_at, merge_documents, parse_flag
from entendre.errors import InputError, format_suggestion
from entendre.io.yaml_file import Text, make_text, read_yaml


def is_intents_repository(path: Path) -> bool:
    return (path / "intents.yaml").is_file() and (path / "sentences").is_dir()


def read_intents_repository(root: Path, sentence_directory: Path) -> dict[Any, Any]:
    """`sentence_directory` is sentences/LANGUAGE. It holds INTENT/SLOT_COMBINATION.yaml, or older hassil files."""
    language, declarations = sentence_directory.name, _read_mapping(root / "intents.yaml")
    document = merge_documents([*_read_directory(sentence_directory), *_read_directory(root / "responses" / language)])
    for key, directories in (("lists", ["lists", f"lists/{language}"]), ("expansion_rules", [f"rules/{language}"])):
        definitions = dict(mapping_at(document, key))
        for other in (other for directory in directories for other in _read_directory(root / directory)):
            definitions |= mapping_at(other, key)
        document[make_text(key, root)] = definitions
    older_intents, intents = mapping_at(document, "intents"), {}
    for name in declarations:
        declaration = mapping_at(declarations, name)
        blocks = list_at(mapping_at(older_intents, name), "data", dict) or [
            block
            for path in sorted((sentence_directory / name).glob("*.yaml"))
            for block in _read_blocks(path, mapping_at(mapping_at(declaration, "slot_combinations"), path.stem))
        ]
        if parse_flag(declaration.get("supported")) and any(list_at(block, "sentences") for block in blocks):
            intents[name] = {make_text("data", root): blocks}
    return document | {make_text("intents", root): intents}


def _read_blocks(path: Path, combination: dict[Any, Any]) -> list[dict[Any, Any]]:
    """`combination` is the file's declaration in intents.yaml."""
    blocks = [block for block in list_at(_read_mapping(path), "data", dict) if block.get("sentences")]
    # A block that is tagged `speech_to_phrase` is a subset of its untagged siblings, if it has any.
    blocks = [block for block in blocks if not parse_flag(block.get("speech_to_phrase"))] or blocks
    groups = mapping_at(combination, "name_domain_groups")
    for block in blocks:
        if isinstance(group := block.get("name_domains"), Text):
            if group not in groups:
                raise InputError(
                    f"{group.source_location}: {str(group)!r} is not under name_domain_groups in intents.yaml; "
                    f"{format_suggestion(group, groups)}"
                )
            block["name_domains"] = groups[group]
        if parse_flag(combination.get("context_area")):
            area = {make_text("area", path): {make_text("slot", path): make_text("true", path)}}
            block[make_text("requires_context", path)] = mapping_at(block, "requires_context") | area
    return blocks


def _read_directory(directory: Path) -> list[dict[Any, Any]]:
    return [_read_mapping(path) for path in sorted(directory.glob("*.yaml"))]


def _read_mapping(path: Path) -> dict[Any, Any]:
    if not isinstance(document := read_yaml(path) or {}, dict):
        raise InputError(f"{path}: expected keys with values under them")
    return document
