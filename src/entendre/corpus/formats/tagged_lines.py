"""Tagged lines: an optional intent, a delimiter and a sentence on each line."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from entendre.corpus.entries import Entry, ReadOptions
from entendre.errors import InputError
from entendre.io.files import PathLike, get_plain_stem, plain_suffix, read_lines

_INTENT_HEADING = re.compile(r"(intent|label|category|class)s?([ _]?name)?", re.IGNORECASE)
_TEXT_HEADING = re.compile(r"(text|sentence|utterance|example|phrase|query|transcript|transcription)s?", re.IGNORECASE)
_DELIMITERS = (r"\s*;\s*", r"\s*,\s*", r"\s*\|\s*", r"\s*:\s+", r"\s{2,}", r"\s+")  # other than the tab
_INTENT_NAME = re.compile(r"[^\W\d][\w./-]*")
_IDENTIFIER = re.compile(r"[^\W\d]\w*_[\w./-]+|(?!Ma?c[A-Z])[A-Z][a-z]+[A-Z]\w*|[a-z]{2,}[A-Z]\w*")  # snake or camel
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_TAB_HINT = "put a tab after the intent, or before a sentence that has no intent"


class TaggedLine(NamedTuple):
    source_location: str
    intent: str  # empty if the line has none
    text: str
    has_delimiter: bool = True


def read_line_entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    """Read a text file as a corpus. Without a tab, each line is a transcript, whatever it starts with."""
    lines = [
        (f"{path}:{number}", line) for number, line in read_lines(path) if line.strip() or options.keeps_blank_lines
    ]
    if any("\t" in line.strip() for _, line in lines):
        tagged_lines = _parse_lines(lines, is_csv=False)
    else:
        tagged_lines = [TaggedLine(source_location, "", line.strip()) for source_location, line in lines]
    for source_location, intent, text, _ in tagged_lines:
        yield {"text": text, "recording_name": get_plain_stem(path), "source_location": source_location} | (
            {"intent": intent} if intent else {}
        )


def read_tagged_lines(path: PathLike) -> list[TaggedLine]:
    """Read examples. The delimiter, a header row and the column order are inferred from the whole file."""
    lines = [(f"{path}:{number}", line) for number, line in read_lines(path)]
    return _parse_lines(lines, is_csv=plain_suffix(path) == ".csv")


def has_repeated_labels(head: str) -> bool:
    """Whether the start of a TSV file has an intent column, as opposed to unique ids or paths."""
    records = [line.split("\t") for line in head.splitlines() if "\t" in line and not line.startswith("#")]
    return bool(records) and all(len(cells) == 2 for cells in records) and _are_repeated([c[0] for c in records])


def is_examples_header(line: str) -> bool:
    """Whether a CSV header names an intent column, a text column and no other."""
    cells = [_unquote_cell(cell) for cell in re.split(r"[\t,;|]", line.strip(" \t,;"))]
    return _is_header(cells) or _is_header(cells[::-1])


def _parse_lines(lines: list[tuple[str, str]], *, is_csv: bool) -> list[TaggedLine]:
    lines = [(location, line) for location, line in lines if line.strip(" \t\xa0,;") and not _is_comment(line)]
    if not lines:
        return []
    has_tabs = any("\t" in line.rstrip() for _, line in lines)
    for delimiter in ("\t",) if has_tabs else _DELIMITERS:
        # Only title lines, which have no delimiter, may precede a header.
        index = next((i for i, (_, line) in enumerate(lines) if re.search(delimiter, line.strip(" \t,;"))), 0)
        headings = [_unquote_cell(cell) for cell in re.split(delimiter, lines[index][1].strip(" \t,;"))]
        for is_swapped in (False, True):
            if _is_header(headings[::-1] if is_swapped else headings):
                body = [(location, line) for location, line in lines[index:] if line != lines[index][1]]
                return _check_lines(_split_lines(body, delimiter, is_swapped=is_swapped))
    if has_tabs:
        parsed, swapped = (_split_lines(lines, "\t", is_swapped=is_swapped) for is_swapped in (False, True))
        return _check_lines(swapped if _has_swapped_columns(parsed) else parsed)
    return _infer_delimiter(lines, is_csv=is_csv)


def _is_comment(line: str) -> bool:
    return line.lstrip(" ").startswith(("#", "```")) or bool(re.fullmatch(r"sep=.", line))


def _is_header(cells: Sequence[str]) -> bool:
    return len(cells) == 2 and bool(_INTENT_HEADING.fullmatch(cells[0]) and _TEXT_HEADING.fullmatch(cells[1]))


def _unquote_cell(cell: str) -> str:
    match = _QUOTED_CELL.fullmatch(cell := cell.strip())
    return match[1].replace('""', '"').strip() if match else cell


def _split_lines(lines: list[tuple[str, str]], delimiter: str, *, is_swapped: bool) -> list[TaggedLine]:
    """Split at the delimiter next to the intent, so the sentence may contain it."""
    parsed = []
    for source_location, line in lines:
        line = line.rstrip() if delimiter == "\t" else line.strip()
        matches = [] if _QUOTED_CELL.fullmatch(line) else list(re.finditer(delimiter, line))
        if not matches or (delimiter == "\t" and is_swapped and matches[-1].start() == 0):
            parsed.append(TaggedLine(source_location, "", _unquote_cell(line), has_delimiter=bool(matches)))
            continue
        match = matches[-1 if is_swapped else 0]
        left, right = _unquote_cell(line[: match.start()]), _unquote_cell(line[match.end() :])
        parsed.append(
            TaggedLine(source_location, right, left) if is_swapped else TaggedLine(source_location, left, right)
        )
    return parsed


def _are_repeated(labels: Sequence[str]) -> bool:
    return 2 * len(set(labels)) <= len(labels)


def _has_swapped_columns(lines: list[TaggedLine]) -> bool:
    first = [line.intent for line in lines if line.intent]
    second = [line.text for line in lines if line.intent]
    if any("<" in cell or "\t" in cell for cell in second):
        return False
    if len(set(second)) != len(set(first)):
        return len(set(second)) < len(set(first)) and (_are_repeated(second) or " " not in "".join(second))
    has_sentences = any("<" in cell or len(cell.split()) > 2 for cell in first)
    return " " not in "".join(second) and (has_sentences or all(map(_IDENTIFIER.fullmatch, second)))


def _infer_delimiter(lines: list[tuple[str, str]], *, is_csv: bool) -> list[TaggedLine]:
    """For a file with neither tabs nor a header. Plain words in the intent column may be part of the sentences."""
    ambiguous_line = None
    for delimiter in _DELIMITERS:
        for is_swapped in (False, True):
            parsed = _split_lines(lines, delimiter, is_swapped=is_swapped)
            labelled = [line for line in parsed if _INTENT_NAME.fullmatch(line.intent)]
            labels = [line.intent for line in labelled]
            identifier_count = sum(bool(_IDENTIFIER.fullmatch(label)) for label in labels)
            is_space = delimiter == _DELIMITERS[-1]
            if len(labelled) == len(parsed):
                is_explicit = is_csv or delimiter not in (_DELIMITERS[1], _DELIMITERS[-1]) or _are_repeated(labels)
                if identifier_count == len(labels) or (is_explicit and not is_space):
                    return _check_lines(parsed)
                counts = Counter(labels)
                is_grouped = len(counts) > 1 and min(counts.values()) > 1 and not is_swapped
                if not is_space or is_grouped:
                    ambiguous_line = ambiguous_line or labelled[0]
            if 3 * identifier_count >= len(parsed) or (not is_space and 2 * len(labelled) > len(parsed) > 2):
                ambiguous_line = ambiguous_line or labelled[0]
    if ambiguous_line:
        location, label, *_ = ambiguous_line
        raise InputError(f"{location}: {label!r} could be an intent or a word of the sentence; {_TAB_HINT}")
    return [TaggedLine(source_location, "", line.strip()) for source_location, line in lines]


def _check_lines(lines: list[TaggedLine]) -> list[TaggedLine]:
    """Reject a line whose layout differs from that of the others."""
    intent_counts = Counter(line.intent for line in lines if line.intent)
    for source_location, intent, text, has_delimiter in lines:
        if "\t" in text or re.search(r"[\t<>]", intent):
            raise InputError(f"{source_location}: a line is an intent, one tab and a sentence, or a sentence alone")
        if intent and not text:
            raise InputError(f"{source_location}: the intent {intent!r} has no sentence")
        if intent_counts[intent] == 1 and " " in intent and text != intent and text in intent_counts:
            raise InputError(f"{source_location}: the intent {text!r} is in the sentence column; swap the two cells")
        first_word, *rest = re.split(r"[\s,;|:]+", text, maxsplit=1)
        is_intent = _IDENTIFIER.fullmatch(first_word) or (rest and first_word in intent_counts)
        if not has_delimiter and is_intent:
            raise InputError(f"{source_location}: {first_word!r} could be an intent, but no tab follows; {_TAB_HINT}")
    return lines
