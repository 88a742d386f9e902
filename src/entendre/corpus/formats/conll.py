"""CoNLL columns in the IO, IOB1, BIO and BIOES schemes, and HIPE's variant with a header."""

import re
from collections.abc import Iterator
from pathlib import Path

from entendre.corpus.entries import Entry
from entendre.errors import InputError, format_suggestion
from entendre.io.files import read_lines
from entendre.text.tags import Span, format_tagged, with_tags

_LABEL = re.compile(r"[O_]|([BIESLU])-([^\W\d][^<>\s]*)")
_LONG_SENTENCE = 30  # words; some corpora mark only the ends of documents, so past this a full stop ends a row


def looks_like_conll(head: str) -> bool:
    lines = [line.split() for line in head.splitlines()[:20] if line.strip() and not line.startswith("#")]
    labelled = len(lines) > 1 and all(len(cells) > 1 and _LABEL.fullmatch(cells[-1]) for cells in lines)
    return labelled or head.startswith("TOKEN\tNE-")


def read_conll(path: Path, column: str | None = None) -> Iterator[Entry]:
    """One entry of tagged text per sentence. `column` is a header's name or a number from 1; by default the last."""
    for sentence in _sentences(path, column):
        words = [word for _, word, _ in sentence]
        text = format_tagged(with_tags(words, _spans([label for *_, label in sentence])))
        yield {"text": text, "source_location": f"{path}:{sentence[0][0]}"}


def _sentences(path: Path, column: str | None) -> Iterator[list[tuple[int, str, str]]]:
    """Each word comes with its line's number and its label."""
    index: int | None = None
    sentence: list[tuple[int, str, str]] = []
    ended = False
    for number, line in read_lines(path):
        cells = line.strip().split("\t") if "\t" in line else line.split()
        if not line.strip() or line.startswith(("-DOCSTART-", "# document_id")):
            ended = True
        elif cells[0] == "TOKEN" and cells[1:2] and cells[1].startswith("NE-"):
            index = _column(path, column or cells[1], cells)
        elif not _is_comment(line, cells):
            index = _column(path, column, []) if index is None else index
            label = cells[index] if max(index, 1) < len(cells) else ""
            if not _LABEL.fullmatch(label):
                raise InputError(f"{path}:{number}: expected a word and a label such as O or B-pers, not {line!r:.60}")
            if ended and sentence and not (label.startswith(("I", "E")) and sentence[-1][0] == number - 1):
                yield sentence
                sentence = []
            sentence.append((number, "_".join(cells[0].split()), label))
            ended = "EndOfSentence" in cells[-1] or (len(sentence) > _LONG_SENTENCE and (cells[0], label) == (".", "O"))
    if sentence:
        yield sentence


def _is_comment(line: str, cells: list[str]) -> bool:
    """A token may start with `#` too, as in `#hashtag O`."""
    is_token = (cells[0] == "#" and "\t" in line) or ("=" not in cells and any(map(_LABEL.fullmatch, cells[1:])))
    return line.startswith("#") and not is_token


def _column(path: Path, column: str | None, header: list[str]) -> int:
    if column is None:
        return -1
    if column in header:
        return header.index(column)
    if re.fullmatch("[1-9][0-9]?", column):
        return int(column) - 1
    raise InputError(
        f"{path}: has no column {column!r}; "
        f"{format_suggestion(column.upper(), header) if header else 'give its number'}"
    )


def _spans(labels: list[str]) -> list[Span]:
    spans: list[Span] = []
    for index, label in enumerate(labels):
        if len(label) > 1:
            name = label[2:]
            joins = spans and spans[-1][::2] == (name, index) and label[0] in "IEL" and labels[index - 1][0] in "BI"
            spans.append(Span(name, spans.pop().start if joins else index, index + 1))
    return spans
