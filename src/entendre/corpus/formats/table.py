"""CSV and TSV files as spreadsheets save them, and Common Voice's tables."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from entendre.corpus.entries import Entry
from entendre.corpus.field_names import (
    TIME_FIELDS,
    Column,
    check_unread_times,
    find_duplicate_name,
    match_fields,
    parse_number,
)
from entendre.corpus.formats.table_records import has_audio_cell, read_records
from entendre.errors import InputError
from entendre.io.files import read_lines

_REQUIRED_FIELDS = frozenset(("audio", "text", "intent"))  # a header names at least one
_SLOT_HEADING = re.compile(r"slots?\s*[:.]\s*(.+)", re.IGNORECASE)
_TITLE_LINES = 20
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*[\t\r]")


def inert_cell(text: str) -> str:
    """A cell that no spreadsheet takes for a formula. `read_table` removes the apostrophe again."""
    return f"'{text}" if _FORMULA.match(text) else text


def read_table(path: Path) -> Iterator[Entry]:
    """A column that is no field of a row becomes one of its `user_fields`."""
    lines = read_lines(path)
    head = list(islice(lines, _TITLE_LINES))
    header_line, delimiter, header = _find_header(path, head)
    is_common_voice = "client_id" in header and delimiter == "\t"
    parser = _RecordParser(header, delimiter)
    body = chain(head[header_line:], lines)
    for number, cells in read_records(path, body, delimiter, len(header), is_quoted=not is_common_voice):
        if not any(cells) or cells == header:
            continue
        try:
            entry = parser.parse_record(cells)
        except ValueError as error:
            yield InputError(f"{path}:{number}: {error}")
            continue
        if is_common_voice and entry.get("audio"):
            entry["audio"] = f"{'audios' if 'audio_file' in header else 'clips'}/{entry['audio']}"
        yield entry | {"source_location": f"{path}:{number}"}


def has_header(head: str) -> bool:
    """Whether one of the first lines of a table names an audio, text or intent column."""
    lines = head.splitlines()[:_TITLE_LINES]
    return any(_REQUIRED_FIELDS & match_fields(tuple(re.split(r"[\t,;|]", line))).keys() for line in lines)


def _find_header(path: Path, head: list[tuple[int, str]]) -> tuple[int, str, list[str]]:
    """The line and the delimiter that give the most known headings, and that line's cells."""
    candidates = []
    for number, line in head:
        if has_audio_cell(re.split(r"[\t,;|]", line)) and len(re.findall(r"[^\t,;|]+", line)) > 1:
            break  # a data row: it must not be skipped as a title
        for delimiter in ("\t" if "\t" in line else "") + ",;|":
            candidates.append((number, delimiter, match_fields(tuple(line.split(delimiter)))))
    number, delimiter, columns = max(candidates, key=lambda candidate: len(candidate[2]), default=(1, ",", {}))
    if _REQUIRED_FIELDS.isdisjoint(columns):
        raise InputError(f"{path}: has no header row that names the columns; add one such as: audio,text")
    _, header = next(read_records(path, [head[number - 1]], delimiter, column_count=0))
    slot_names = [match[1] for cell in header if (match := _SLOT_HEADING.fullmatch(cell))]
    duplicate = find_duplicate_name(tuple(header)) or next(
        (f"slot:{n}" for n in slot_names if slot_names.count(n) > 1), None
    )
    if duplicate:
        raise InputError(f"{path}:{number}: the column {duplicate!r} appears twice; rename one")
    return number, delimiter, header


class _RecordParser:
    def __init__(self, header: list[str], delimiter: str) -> None:
        self._column_count, self._delimiter = len(header), delimiter
        self._fields = match_fields(tuple(header))
        self._slots: dict[str, int] = {}
        self._user_fields: dict[str, int] = {}
        field_positions = {column.position for column in self._fields.values()}
        for position, heading in enumerate(header):
            if match := _SLOT_HEADING.fullmatch(heading):
                self._slots[match[1]] = position
            elif position not in field_positions:
                is_unique = heading and heading not in self._user_fields
                self._user_fields[heading if is_unique else f"{heading or 'column'}_{position + 1}"] = position

    def parse_record(self, cells: list[str]) -> dict[str, Any]:
        if any(cells[self._column_count :]):
            hint = f"quote any cell that holds {self._delimiter!r}"
            raise ValueError(f"has {len(cells)} cells under {self._column_count} headings; {hint}")
        cells = [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells]
        cells += [""] * self._column_count
        entry = {field: self._parse_cell(field, column, cells) for field, column in self._fields.items()}
        if self._slots:
            entry["slots"] = _merge_slots(entry.get("slots"), {name: cells[at] for name, at in self._slots.items()})
        entry["user_fields"] = {name: cells[at] for name, at in self._user_fields.items() if cells[at]}
        check_unread_times(entry)
        return entry

    def _parse_cell(self, field: str, column: Column, cells: list[str]) -> Any:
        if not (cell := cells[column.position]):
            return None
        if field in (*TIME_FIELDS, "confidence"):
            return parse_number(field, cell, column.scale, comma_is_ambiguous=self._delimiter == ",")
        if field == "slots":
            try:
                return from_json(cell)
            except ValueError:
                raise ValueError(f'the slots must be JSON such as {{"size": "large"}}, not {cell!r:.60}') from None
        return cell


def _merge_slots(listed: Any, cells: dict[str, str]) -> Any:
    """Combine a `slots` cell with `slot:name` cells. Where they differ the latter were edited, and take priority."""
    if isinstance(listed, dict):
        return listed | {name: cell or None for name, cell in cells.items() if str(listed.get(name)) != cell}
    if not listed:
        return {name: cell or None for name, cell in cells.items()}
    if not isinstance(listed, list) or not all(isinstance(slot, dict) for slot in listed):
        return listed  # rejected by validation
    for name, cell in cells.items():
        values = [slot.get("value") for slot in listed if slot.get("name") == name]
        if cell != format_slot_cell(values):
            listed = [slot for slot in listed if slot.get("name") != name] + [{"name": name, "value": cell}] * bool(
                cell
            )
    return listed


def format_slot_cell(values: list[Any]) -> str:
    """The `slot:name` cell for all the values that a row has under that name."""
    return "; ".join(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values)
