"""JSON objects, one to a line or all in one array."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from pydantic_core import from_json

from entendre.errors import InputError
from entendre.io.file_kinds import FileKind
from entendre.io.files import PathLike, read_lines
from entendre.io.outputs import open_output

_POSITION = re.compile(r" at line (\d+) column (\d+)")


def read_objects(path: PathLike) -> Iterator[tuple[str, dict[str, Any] | InputError]]:
    """Yield each object's place with the object, or with the reason why it cannot be read. Only lines stream."""
    lines = read_lines(path)
    number, line = next(((number, line) for number, line in lines if line.strip()), (1, ""))
    if line.lstrip().startswith("[") or line.strip() == "{":
        document = _parsed(path, number, "\n".join([line, *(rest for _, rest in lines)]))
        for index, item in enumerate(document if isinstance(document, list) else [document], 1):
            yield _checked(f"{path}: item {index}", item)
        return
    for number, text in chain([(number, line)], lines):  # noqa: B020 (the first line is put back)
        if text.strip():
            yield _checked(f"{path}:{number}", _parsed(path, number, text))


def _parsed(path: PathLike, first_line: int, text: str) -> Any:
    try:
        value = from_json(text, cache_strings="keys")
        if not isinstance(value, dict) or text.count('":') > len(value):  # only then can a key be repeated
            json.loads(text, object_pairs_hook=_check_unique_keys)
        return value
    except ValueError as error:
        position = _POSITION.search(str(error))
        line = first_line + (int(position[1]) - 1 if position else 0)
        cause = _POSITION.sub(r" at column \2", str(error))
        return InputError(f"{path}:{line}: not valid JSON: {cause}")


def _check_unique_keys(pairs: list[tuple[str, Any]]) -> None:
    if len(dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} appears twice")


def _checked(source_location: str, item: Any) -> tuple[str, dict[str, Any] | InputError]:
    if isinstance(item, dict | InputError):
        return source_location, item
    return source_location, InputError(
        f'{source_location}: expected an object such as {{"audio": "a.wav"}}, not {item!r:.40}'
    )


def write_objects(objects: Iterable[dict[str, Any]], path: PathLike) -> None:
    with open_output(path, FileKind.JSON) as file:
        file.writelines(json.dumps(item, ensure_ascii=False) + "\n" for item in objects)
