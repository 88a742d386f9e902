"""The kind of a file, from its extension or its content. An output never replaces a file of another kind."""

import codecs
import lzma
import re
import zlib
from enum import StrEnum
from pathlib import Path

from entendre.io.files import opener_for, plain_suffix

_HEAD_BYTES = 65_536


class FileKind(StrEnum):
    """Each value completes the sentence "the file is ..."."""

    JSON = "JSON"
    TABLE = "a CSV table"
    TEXT = "plain text"
    SUBTITLES = "a subtitle file"
    TEXTGRID = "a TextGrid"
    ELAN = "an ELAN file"
    ARPA = "an ARPA model"
    SVG = "an SVG image"
    RECORDING = "a recording"
    OTHER = "in a format that no command writes"


_SUFFIXES = {
    FileKind.JSON: ".json .jsonl .ndjson",
    FileKind.TABLE: ".csv .tsv",
    FileKind.TEXT: ".ctm .tagged .lab",
    FileKind.SUBTITLES: ".srt .vtt",
    FileKind.TEXTGRID: ".textgrid",
    FileKind.ELAN: ".eaf",
    FileKind.ARPA: ".arpa .lm",
    FileKind.SVG: ".svg",
    FileKind.RECORDING: ".aac .aif .aiff .avi .flac .m4a .mkv .mov .mp3 .mp4 .ogg .opus .sph .wav .webm .wma",
    FileKind.OTHER: ".conll .docx .htm .html .md .npy .onnx .pdf .py .safetensors .scp .sh .stm .toml .trs .xlsx .xml "
    ".yaml .yml .gif .jpeg .jpg .png",
}
_KIND_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_SIGNATURES = {
    FileKind.JSON: re.compile(r'\[?\s*\{\s*["}]'),
    FileKind.TEXTGRID: re.compile(r'File type = "ooTextFile'),
    FileKind.ELAN: re.compile(r"<.*?ANNOTATION_DOCUMENT", re.DOTALL),
    FileKind.SUBTITLES: re.compile(r"WEBVTT|\d+\s+[\d:,.]+ --> "),
    FileKind.ARPA: re.compile(r".*?^\\data\\", re.DOTALL | re.MULTILINE),
    FileKind.SVG: re.compile(r"<svg"),
    FileKind.OTHER: re.compile(r"<\?xml|#!"),
}


def get_named_kind(path: Path) -> FileKind | None:
    """The kind that the extension states; None for a generic one such as .txt or .out."""
    return _KIND_BY_SUFFIX.get(plain_suffix(path))


def find_conflicting_kind(path: Path, kind: FileKind) -> FileKind | None:
    """The kind that the extension or the present content of `path` has, if that is not `kind`."""
    named_kind = get_named_kind(path)
    if named_kind not in (None, kind):
        return named_kind
    head = _read_head(path) if path.is_file() else ""
    if head is None:
        return FileKind.OTHER
    if not head:
        return None
    found = next((key for key, signature in _SIGNATURES.items() if signature.match(head)), FileKind.TEXT)
    # Text without a signature, such as a table or a damaged earlier output, has the kind of its extension.
    return None if found is kind or (found is FileKind.TEXT and (named_kind or kind is FileKind.TABLE)) else found


def has_records(path: Path, kind: FileKind | None) -> bool:
    """Whether the file holds more than white space and its format's header."""
    head = _read_head(path)
    if head is None:
        return True
    return "\n" in head if kind is FileKind.TABLE else head not in ("", "WEBVTT")


def _read_head(path: Path) -> str | None:
    """The start of the decompressed text, stripped; None for binary content."""
    try:
        with opener_for(path)(path, "rb") as file:
            head: bytes = file.read(_HEAD_BYTES)
    except (OSError, EOFError, lzma.LZMAError, zlib.error):
        return None
    is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    # A spreadsheet's legacy encoding has a few undecodable bytes; headerless audio has many.
    return None if "\0" in text or text.count("\ufffd") > len(text) // 5 else text.strip()
