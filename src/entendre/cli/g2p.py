"""`entendre g2p`."""

import logging
import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated

import typer

from entendre.errors import InputError

app = typer.Typer()
_log = logging.getLogger(__name__)


class LexiconUnits(StrEnum):
    PHONES = "phones"
    HALF_SYLLABLES = "half-syllables"


@app.command()
def g2p(
    language: Annotated[str, typer.Option(help="The language of the text. Only ko has rules.")],
    lexicon: Annotated[
        LexiconUnits | None, typer.Option(help="Write a lexicon in these units instead: each word once, with a tab.")
    ] = None,
) -> None:
    """Write the pronunciation of each line of standard input."""
    from entendre.text import korean
    from entendre.text.normalise import plain_words
    from entendre.text.numbers import base_language

    if base_language(language) != "ko":
        raise InputError(f"there are no pronunciation rules for {language!r}; the choices are: ko")
    if lexicon is None:
        for line in _input_lines():
            _write_line(korean.pronounce(line))
        return
    spell = korean.phones if lexicon is LexiconUnits.PHONES else korean.half_syllables
    words = {word for line in _input_lines() for word in plain_words(korean.read_numbers(line))}
    entries = {word: units for word in sorted(words) if (units := spell(word))}
    for word, units in entries.items():
        _write_line(f"{word}\t{' '.join(units)}")
    if left_out := words - entries.keys():
        _log.warning("left out %d words that are not in Hangul, such as %s", len(left_out), min(left_out))


def _input_lines() -> Iterator[str]:
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            yield line.decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            raise InputError(f"standard input:{number}: not UTF-8 text; convert it with iconv") from None


def _write_line(line: str) -> None:
    """UTF-8 whatever the locale, and at once, for a program that waits for each answer."""
    typer.echo(line.encode())
