"""Splitting the lines of a CSV or TSV file into records, without letting a stray quotation mark merge rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from entendre.audio.formats import AUDIO_SUFFIXES
from entendre.errors import InputError
from entendre.io.files import PathLike

_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')
_UNCLOSED_CELL = re.compile(r'"(?:[^"]|"")*+')


def has_audio_cell(cells: Iterable[str]) -> bool:
    return any("." + cell.strip(' "').rpartition(".")[2].lower() in AUDIO_SUFFIXES for cell in cells if "." in cell)


def read_records(
    path: PathLike, lines: Iterable[tuple[int, str]], delimiter: str, column_count: int, *, is_quoted: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line number and its cells."""
    non_blank = ((number, line.rstrip(" ")) for number, line in lines if line.strip() and not line.startswith("```"))
    with_lookahead = pairwise(chain(non_blank, [(0, "")]))

    def is_record(cells: list[str], first_cells: list[str]) -> bool:
        return has_audio_cell(cells) if has_audio_cell(first_cells) else len(cells) == len(first_cells) == column_count

    def read_continuation(number: int, first_cells: list[str]) -> Iterator[str]:
        for (next_number, line), _ in with_lookahead:
            if is_record(line.split(delimiter), first_cells):
                raise InputError(
                    f"{path}:{number}: a quotation mark is still open on line {next_number}, which looks like "
                    'a row of its own; enclose the cell in quotation marks and write the inner one as ""'
                )
            yield f"{line}\n"

    for (number, line), (_, next_line) in with_lookahead:
        cells = [cell.strip() for cell in line.split(delimiter)]
        if not is_quoted or '"' not in line:
            yield number, cells
            continue
        if delimiter == "\t" and (len(cells) <= column_count or not column_count):
            # Few programs quote TSV cells, so an unpaired quotation mark is text unless a line break is in the cell.
            may_continue = _UNCLOSED_CELL.fullmatch(cells[-1]) and next_line
            if not may_continue or is_record(next_line.split(delimiter), cells):
                yield number, [_unquote(cell) for cell in cells]
                continue
        physical_lines = chain([f"{line}\n"], read_continuation(number, cells))
        try:
            cells = next(csv.reader(physical_lines, delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error as error:
            cause = f"a quotation mark is unbalanced, or a cell is too long ({error})"
            raise InputError(f"{path}:{number}: {cause}") from error
        yield number, [cell.strip() for cell in cells]


def _unquote(cell: str) -> str:
    return match[1].replace('""', '"').strip() if (match := _QUOTED_CELL.fullmatch(cell)) else cell
