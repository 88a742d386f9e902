"""Writing rows in the format that the file's extension selects: a CSV or TSV table, or else JSON Lines."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

from entendre.corpus.formats.table import inert_cell
from entendre.corpus.json_file import write_objects
from entendre.corpus.manifest import Row, to_records
from entendre.io.file_kinds import FileKind, get_named_kind
from entendre.io.files import plain_suffix
from entendre.io.outputs import open_output


def get_row_kind(path: Path) -> FileKind:
    return FileKind.TABLE if get_named_kind(path) is FileKind.TABLE else FileKind.JSON


def write_rows(rows: Iterable[Row], path: Path) -> None:
    """A table always has a `text` column, for a transcriber to fill in."""
    write_records(to_records(rows, path), path, required_columns=["text"])


def write_records(records: Iterable[dict[str, Any]], path: Path, required_columns: Sequence[str] = ()) -> None:
    if get_row_kind(path) is FileKind.JSON:
        write_objects(records, path)
        return
    records = list(records)
    columns = list(dict.fromkeys([*(key for record in records for key in record), *required_columns]))
    with open_output(path, FileKind.TABLE) as file:
        file.write("\ufeff")  # Excel takes a file without a byte-order mark for a legacy encoding
        write_table(records, columns, file, "\t" if plain_suffix(path) == ".tsv" else ",")


def write_table(records: Iterable[dict[str, Any]], columns: Sequence[str], file: IO[str], delimiter: str) -> None:
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(inert_cell, columns))
    writer.writerows([_format_cell(record.get(column)) for column in columns] for record in records)


def _format_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return inert_cell(value) if isinstance(value, str) else value
