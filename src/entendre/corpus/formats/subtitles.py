"""SubRip and WebVTT subtitles."""

import html
import re
import textwrap
from collections.abc import Iterable, Iterator

from entendre.corpus.formats.tiers import Interval

_LINE_CHARACTERS = 42
_CUE_CHARACTERS = 76  # two lines, with room for where the break falls
_CUE_S = 7.0
_PAUSE_S = 1.0


def cues(words: Iterable[Interval]) -> Iterator[Interval]:
    """Group an utterance's words into cues that can be read."""
    cue = None
    for word in words:
        joined = cue and Interval(cue.start, word.end, f"{cue.text} {word.text}")
        if cue and joined:
            if (
                len(joined.text) <= _CUE_CHARACTERS
                and word.end - cue.start <= _CUE_S
                and -_PAUSE_S / 10 < word.start - cue.end < _PAUSE_S  # an earlier word is from another channel
            ):
                cue = joined
                continue
            yield cue
        cue = word
    if cue:
        yield cue


def srt_blocks(cues: Iterable[tuple[Interval, str]]) -> Iterator[str]:
    """Each cue comes with the label of its speaker, which may be empty."""
    for number, (cue, label) in enumerate(cues, 1):
        # SubRip has no escapes. An invisible joiner keeps players from reading text as a tag or as a cue's times.
        text = re.sub(r"(<|\{|--(?=>))", "\\1\u2060", _wrapped(f"[{label}] {cue.text}" if label else cue.text))
        yield f"{number}\n{_clock(cue.start, ',')} --> {_clock(cue.end, ',')}\n{text}\n\n"


def vtt_blocks(cues: Iterable[tuple[Interval, str]]) -> Iterator[str]:
    yield "WEBVTT\n\n"
    for cue, label in cues:
        text = f"<v {html.escape(label, quote=False)}>" * bool(label) + html.escape(_wrapped(cue.text), quote=False)
        yield f"{_clock(cue.start, '.')} --> {_clock(cue.end, '.')}\n{text}\n\n"


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _LINE_CHARACTERS, break_long_words=False, break_on_hyphens=False)


def _clock(seconds: float, point: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"
