"""YAML as people write it: every scalar stays text (`on`, `no`, `007`), and remembers its line for error messages."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import yaml

from entendre.errors import InputError, LimitError, format_suggestion
from entendre.io.files import PathLike, read_text

MAX_NODES = 2_000_000  # counted with aliases expanded
MAX_DEPTH = 50

# Text pasted from a web page has no-break spaces where YAML needs plain ones.
_PASTED_SPACES = re.compile(r"^[ \xa0]+|(?<=[:,-])\xa0", re.MULTILINE)
_ATTACHED_COMMENT = re.compile(r"[ \t]+(#[^\s#][^\r\n]*)")


class Text(str):
    """A YAML scalar. `source_location` is "file:line"; `quoted` tells "5" from 5."""

    source_location: str
    quoted: bool
    comment = ""  # a comment after an unquoted scalar, if it has no space after its "#" and may be meant as text


def make_text(value: str, source_location: PathLike) -> Text:
    """A scalar that stands in no file."""
    text = Text(value)
    text.source_location, text.quoted = str(source_location), False
    return text


def read_yaml(path: PathLike) -> Any:
    """Read a YAML or JSON file into dicts, lists and `Text`. An empty value is None."""
    # Building from events, not from a node tree, refuses deep nesting and alias bombs before they cost anything.
    text = _PASTED_SPACES.sub(lambda spaces: " " * len(spaces[0]), read_text(path))
    try:
        return _Builder(path, text).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = _likely_fix("".join(text.split("\n")[line - 1 : line]))
        raise InputError(f"{path}:{line}: not valid YAML: {error.problem}; {hint}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from error


def _likely_fix(line: str) -> str:
    if line.lstrip(" ").startswith("\t"):
        return "indent with spaces, not tabs"
    if line.startswith("```"):
        return "remove the ``` lines"
    return "check the indentation, and quote any text that starts with [ or { or holds ': '"


def check_keys(mapping: Mapping[Any, Any], allowed: Collection[str]) -> None:
    """Refuse a key that would otherwise be ignored without a word."""
    for key in mapping:
        if key not in allowed:
            raise InputError(f"{key.source_location}: unknown key {str(key)!r}; {format_suggestion(key, allowed)}")


class _Builder:
    def __init__(self, path: PathLike, text: str) -> None:
        self._path, self._text = path, text
        self._events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._nodes = 0

    def document(self) -> Any:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        documents = [value for _ in starts if (value := self._value(next(self._events), 0)) is not None]
        if len(documents) > 1:
            raise InputError(f"{self._path}: holds several YAML documents; remove the '---' between them")
        return documents[0] if documents else None

    def _value(self, event: Any, depth: int) -> Any:
        source_location = f"{self._path}:{event.start_mark.line + 1}"
        before = self._nodes
        value: Any
        if depth > MAX_DEPTH or self._nodes > MAX_NODES:
            raise LimitError(
                f"{source_location}: YAML is limited to {MAX_DEPTH} levels and {MAX_NODES:,} values, aliases included"
            )
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InputError(f"{source_location}: the alias *{event.anchor} is not defined above")
            value, size = self._anchors[event.anchor]
            self._nodes += size
            return value
        self._nodes += 1
        if isinstance(event, yaml.ScalarEvent):
            value = Text(event.value)
            value.source_location, value.quoted = source_location, bool(event.style)
            if (
                not event.style
                and event.end_mark
                and (match := _ATTACHED_COMMENT.match(self._text, event.end_mark.index))
            ):
                value.comment = match[1].rstrip()
            value = value if value or value.quoted else None
        else:
            value = []
            while not isinstance(child := next(self._events), yaml.CollectionEndEvent):
                value.append(self._value(child, depth + 1))
            if isinstance(event, yaml.MappingStartEvent):
                value = _mapping(value, source_location)
        if event.anchor:
            self._anchors[event.anchor] = value, self._nodes - before
        return value


def _mapping(items: list[Any], source_location: str) -> dict[Text, Any]:
    mapping: dict[Text, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, Text):
            raise InputError(f"{source_location}: a key must be plain text; quote any text that starts with [ or {{")
        if key in mapping:
            raise InputError(f"{key.source_location}: the key {str(key)!r} appears twice; merge the two")
        mapping[key] = value
    merged = mapping.pop(Text("<<")) if isinstance(mapping.get(Text("<<")), dict) else {}
    return merged | mapping
