"""The text to align: the words of a plain file, a saved web page or subtitles, as they are written."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple

from entendre.corpus.formats.cues import read_cues
from entendre.corpus.formats.tiers import Interval, select_intervals
from entendre.corpus.tier_output import TIER_KINDS, read_tier_file
from entendre.errors import InputError
from entendre.io.file_kinds import FileKind, get_named_kind
from entendre.io.files import PathLike, open_input, plain_suffix, read_lines
from entendre.text.normalise import group_written_forms

# A currency sign belongs to its amount, and scripts without spaces still end their sentences.
_PIECE = re.compile(r"(?:(?<!\d )[$€£¥] (?=\d))?[^\s。！？]+[。！？」』]*")
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\W_]*$")
_ABBREVIATION = re.compile(r"\W*(?:[A-Z]\.|(?:\w\.){2,}|(?:Mrs?|Ms|Dr|St|Mme|Prof)\.)")
_CHARSET = re.compile(rb"<meta[^>]+charset=[\"']?([\w-]+)", re.IGNORECASE)
# Browsers read these labels as their supersets, and pages rely on it.
_SUPERSETS = {"euc-kr": "cp949", "gb2312": "gb18030", "iso-8859-1": "cp1252", "utf-8": "utf-8-sig"}
_HIDDEN_TAGS = {"script", "style", "template", "title", "rt"}
_INLINE_TAGS = {"a", "abbr", "b", "cite", "code", "em", "font", "i", "mark", "q", "ruby", "s", "small", "span"}
_INLINE_TAGS |= {"strong", "sub", "sup", "time", "u", "wbr"}


class WrittenWord(NamedTuple):
    text: str  # with its punctuation
    line: int  # where its line, cue or paragraph starts in the file
    ends_sentence: bool  # or a line, a cue or a paragraph


def read_script(path: PathLike, tiers: Sequence[str] = (), language: str = "") -> list[WrittenWord]:
    """The suffix names the format: .html, .htm, .srt, .vtt, .eaf or .TextGrid, and anything else is plain text."""
    readers = {".html": _paragraphs, ".htm": _paragraphs, ".srt": _cues, ".vtt": _cues}
    lines: Iterable[tuple[int, str]]
    kind = get_named_kind(Path(path))
    if kind in TIER_KINDS:
        intervals = (interval for _, interval in read_transcript_intervals(Path(path), tiers))
        lines = ((int(interval.source_location.rpartition(":")[2]), interval.text) for interval in intervals)
    elif tiers:
        raise InputError(f"{path}: has no tiers; --tier is for ELAN and TextGrid files")
    elif kind in (FileKind.JSON, FileKind.TABLE) or plain_suffix(path) in (".trs", ".xml", ".stm"):
        raise InputError(f"{path}: is a corpus file; give plain text, a web page, subtitles, ELAN or a TextGrid")
    else:
        lines = readers.get(plain_suffix(path), read_lines)(path)
    words = [word for line, text in lines for word in split_words(text, line, language)]
    if not words:
        raise InputError(f"{path}: holds no words to align")
    # One letter is too little evidence for a sentence, so text with a letter on each line runs on.
    return [
        word._replace(ends_sentence=False) if len(word.text) == 1 and _is_alone(words, index) else word
        for index, word in enumerate(words[:-1])
    ] + words[-1:]


def _is_alone(words: Sequence[WrittenWord], index: int) -> bool:
    return index == 0 or words[index - 1].line != words[index].line


def read_transcript_intervals(path: Path, tiers: Sequence[str]) -> list[tuple[str, Interval]]:
    """The intervals with words in an ELAN or TextGrid file, each with its tier's name."""
    intervals = [item for item in select_intervals(path, read_tier_file(path), tiers) if split_words(item[1].text, 0)]
    if not intervals:
        raise InputError(f"{path}: holds no words to align")
    return intervals


def split_words(text: str, line: int, language: str = "") -> list[WrittenWord]:
    """Punctuation that stands alone joins the word before it, or the first word. "10 000" is one word."""
    pieces: list[str] = []
    opening = ""
    for piece in _PIECE.findall(unicodedata.normalize("NFC", text)):
        if any(map(str.isalnum, piece)):
            pieces.append(opening + piece)
            opening = ""
        elif pieces:
            pieces[-1] += f" {piece}"
        else:
            opening += f"{piece} "
    runs = [pieces[indices] for indices in group_written_forms(pieces, language)]
    pieces = [piece for run in runs for piece in (run if any(map(str.isalpha, "".join(run))) else [" ".join(run)])]
    ends = [bool(_SENTENCE_END.search(piece[-8:])) and not _ABBREVIATION.fullmatch(piece) for piece in pieces[:-1]]
    return [WrittenWord(piece, line, end) for piece, end in zip(pieces, [*ends, True], strict=False)]


def _cues(path: PathLike) -> Iterator[tuple[int, str]]:
    """The cues' own times are not used: subtitles are often out of step with the sound."""
    return ((cue.line, cue.text) for cue in read_cues(path))


def _paragraphs(path: PathLike) -> Iterator[tuple[int, str]]:
    with open_input(path) as file:
        page = file.read()
    declared = _CHARSET.search(page[:4096])
    charset = declared[1].decode().lower() if declared else "utf-8"
    parser = _PageParser()
    try:
        parser.feed(page.decode(_SUPERSETS.get(charset, charset)))
    except (LookupError, UnicodeDecodeError):
        raise InputError(f"{path}: cannot be read as {charset} text; save the page as UTF-8") from None
    parser.close()
    for paragraph in filter(None, parser.paragraphs):
        yield paragraph[0][0], unicodedata.normalize("NFC", "".join(text for _, text in paragraph))


class _PageParser(HTMLParser):
    """Collects the text that a reader would see."""

    def __init__(self) -> None:
        super().__init__()
        self.paragraphs: list[list[tuple[int, str]]] = [[]]
        self._hidden_by: str | None = None

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _HIDDEN_TAGS:
            self._hidden_by = self._hidden_by or tag
        elif tag not in _INLINE_TAGS:
            self.paragraphs.append([])

    def handle_endtag(self, tag: str) -> None:
        if tag == self._hidden_by or (tag, self._hidden_by) == ("ruby", "rt"):
            self._hidden_by = None
        elif tag not in _INLINE_TAGS:
            self.paragraphs.append([])

    def handle_data(self, data: str) -> None:
        if self._hidden_by is None:
            self.paragraphs[-1].append((self.getpos()[0], data))
