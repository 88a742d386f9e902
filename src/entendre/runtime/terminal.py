"""Terminal output in which a user's ids, paths and text cannot act as markup or as escape sequences."""

import re
from collections.abc import Iterable
from typing import IO, Any

from rich.console import Console
from rich.segment import Segment

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_PROGRESS_CURSOR = re.compile(r"\r|(?:\x1b\[A)+\Z")  # how the download bars of tqdm start a write


def escape_control_characters(text: str) -> str:
    r"""Write each control character other than a tab or a line ending as, for example, `\x1b`."""
    return _CONTROL_CHARACTER.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


class EscapingWriter:
    """A text stream that escapes control characters."""

    def __init__(self, stream: IO[str]) -> None:
        self.unescaped_stream = stream

    def write(self, text: str) -> int:
        cursor_end = match.end() if (match := _PROGRESS_CURSOR.match(text)) else 0
        self.unescaped_stream.write(text[:cursor_end] + escape_control_characters(text[cursor_end:]))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unescaped_stream, name)


class TerminalConsole(Console):
    """Escapes the text that it renders. Its own styles and cursor movements bypass `EscapingWriter`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(markup=False, highlight=False, emoji=False, **options)

    @property
    def file(self) -> IO[str]:
        return getattr(super().file, "unescaped_stream", super().file)

    @file.setter
    def file(self, new_file: IO[str]) -> None:
        self._file = new_file

    def render(self, *arguments: Any, **options: Any) -> Iterable[Segment]:
        for segment in super().render(*arguments, **options):
            yield segment if segment.control else segment._replace(text=escape_control_characters(segment.text))
