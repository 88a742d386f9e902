"""Checking the shape of a domain file's fields, with errors that name the line."""

import re
from typing import Any

from entendre.errors import InputError
from entendre.io.yaml_file import Text

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d{1,15})?")
_FLAGS = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)


def mapping_at(parent: dict[Any, Any], key: str) -> dict[Any, Any]:
    """The keys and values under `key`; none if it is absent or empty."""
    value = parent.get(key) or {}
    if not isinstance(value, dict):
        raise InputError(f"{place_of(parent, key)}: {str(key)!r} must hold names with values under them")
    return value


def list_at(parent: dict[Any, Any], key: str, kind: Any = Text) -> list[Any]:
    """The items under `key`. A single item may stand without its dash."""
    value = parent.get(key) or []
    items = [item for item in (value if isinstance(value, list) else [value]) if item is not None]
    if not all(isinstance(item, kind) for item in items):
        wanted = "keys and values" if kind is dict else "text; quote any that starts with [ or { or holds ': '"
        raise InputError(f"{place_of(parent, key)}: each item of {str(key)!r} must be {wanted}")
    return items


def text_at(parent: dict[Any, Any], key: str) -> Text:
    value = parent.get(key)
    if not isinstance(value, Text):
        cause = "must be text; quote any that starts with [ or {" if key in parent else "is missing"
        raise InputError(f"{place_of(parent, key)}: {str(key)!r} {cause}")
    return value


def place_of(parent: dict[Any, Any], key: str) -> str:
    """The line of `key`, or failing that of the mapping's first key."""
    return next((own for own in parent if own == key), next(iter(parent))).source_location


def plain_value(value: Any) -> Any:
    """A slot's value. Bare 5, 2.5, true and false are typed; `on`, `no`, `007` and anything quoted stay text."""
    if isinstance(value, dict):
        return {str(key): plain_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain_value(item) for item in value]
    if value is None or value.quoted:
        return value and str(value)
    if number := _NUMBER.fullmatch(value):
        return float(value) if number[2] else int(value)
    return {"true": True, "false": False}.get(value, str(value))


def parse_flag(value: Any) -> bool | None:
    """Any of YAML's spellings of a boolean; None for other text."""
    return _FLAGS.get(str(value or False).lower())


def merge_documents(documents: list[dict[Any, Any]]) -> dict[Any, Any]:
    """As in Home Assistant: mappings merge, sequences are concatenated, and a later scalar replaces an earlier one."""
    merged: dict[Any, Any] = {}
    for document in documents:
        for key, value in document.items():
            earlier = merged.get(key)
            if isinstance(earlier, dict) and isinstance(value, dict):
                merged[key] = merge_documents([earlier, value])
            elif isinstance(earlier, list) or (earlier and isinstance(value, list)):
                merged[key] = [*list_at(merged, key, object), *list_at(document, key, object)]
            elif value is not None or key not in merged:
                merged[key] = value
    return merged
