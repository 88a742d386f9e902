"""What a corpus holds, and what is wrong with it."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from entendre.audio.read import audio_duration, read_audio
from entendre.corpus.alphabet import LetterInventory, format_letter, infer_language
from entendre.corpus.manifest import Row
from entendre.corpus.overlap import AudioSpan, OverlapIndex
from entendre.corpus.read import read_rows
from entendre.errors import InputError
from entendre.runtime.progress import track
from entendre.text.normalise import normalise_text
from entendre.text.orthography import Language, Orthography
from entendre.text.tags import parse_tagged, words_and_spans

MAX_CHARACTERS_PER_S = 40  # the fastest speech has about 25, not counting spaces
_SLACK_S = 0.1  # annotation tools round times, and codecs pad


@dataclass
class Summary:
    """What one part of a corpus holds."""

    rows: int = 0
    transcribed: int = 0
    words: int = 0
    seconds: float = 0.0
    speakers: set[str] = field(default_factory=set)
    letters: LetterInventory = field(default_factory=LetterInventory)
    concepts: Counter[str] = field(default_factory=Counter)
    intents: Counter[str] = field(default_factory=Counter)
    user_fields: Counter[str] = field(default_factory=Counter)

    @property
    def alphabet(self) -> Counter[str]:
        return self.letters.counts

    def to_dict(self) -> dict[str, Any]:
        counts = {name: dict(getattr(self, name).most_common()) for name in ("alphabet", "concepts", "intents")}
        optional = {
            "rare_characters": self.letters.get_rare_letters(),
            "annotations": self.letters.annotations,
            "user_fields": self.user_fields,
        }
        counts |= {name: dict(items) for name, items in optional.items() if items}
        sizes = {"rows": self.rows, "transcribed": self.transcribed, "words": self.words}
        return {**sizes, "hours": self.seconds / 3600, "speakers": len(self.speakers), **counts}

    def lines(self) -> Iterator[str]:
        """The summary for a person to read."""
        yield f"rows: {self.rows}, of which {self.transcribed} transcribed, with {self.words} words"
        yield f"hours: {self.seconds / 3600:.2f}"
        yield f"speakers: {len(self.speakers) or 'not named'}"
        yield from self.letters.format_lines()
        for name, counts in (("concepts", self.concepts), ("intents", self.intents), ("other keys", self.user_fields)):
            if counts:
                yield f"{name} ({len(counts)}): {', '.join(f'{key} {count}' for key, count in counts.most_common())}"


@dataclass
class Report:
    """`problems` make a corpus unfit to train on, and begin with their file and line. `notes` are worth knowing."""

    summaries: dict[str, Summary] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def raise_problems(self, shown: int = 20) -> None:
        """Raise one InputError, with a line for each of the first problems, if there are any."""
        if self.problems:
            hidden = len(self.problems) - shown
            more = [f"and {hidden} more problems; `entendre data check` lists them all"] if hidden > 0 else []
            raise InputError("\n".join([*self.problems[:shown], *more]))


def check_files(
    paths: Sequence[Path],
    *,
    tiers: Sequence[str] = (),
    opens_audio: bool = True,
    language: str = "",
    alphabet: Orthography | None = None,
) -> Report:
    """`check_splits` on files, where a row that cannot be read is one more problem."""
    unreadable: list[InputError] = []
    splits = {str(path): read_rows(path, opens_audio, tiers=tiers, on_error=unreadable.append) for path in paths}
    report = check_splits(splits, opens_audio=opens_audio, language=language, alphabet=alphabet)
    empty = [f"{name}: has no rows" for name, summary in report.summaries.items() if not summary.rows]
    report.problems[:0] = dict.fromkeys(map(str, unreadable)) or empty
    return report


def check_splits(
    splits: Mapping[str, Iterable[Row]],
    *,
    opens_audio: bool = True,
    language: str = "",
    alphabet: Orthography | None = None,
) -> Report:
    """Check the parts of a corpus, such as {"train": rows, "dev": rows}, each alone and against the others."""
    report = Report()
    earlier_parts: list[OverlapIndex] = []
    resolve_path = lru_cache(maxsize=1024)(Path.resolve)
    measured = lru_cache(maxsize=1024)(_measured)
    for number, (name, rows) in enumerate(splits.items(), 1):
        language, rows = infer_language(rows, language, alphabet)  # the first part decides, as in training
        summary = report.summaries[name] = Summary()
        ids: set[str] = set()
        spans: list[AudioSpan] = []
        for row in track(rows, f"Checking {name}"):
            faults = [f"the id {row.id!r} appears twice; ids must differ"] if row.id in ids else []
            ids.add(row.id)
            duration = measured(row.audio, row.channel) if opens_audio and row.audio else None
            faults += _row_faults(row, duration, summary, language)
            if row.audio and len(splits) > 1:
                times = row.start or 0.0, row.stop or math.inf
                span = AudioSpan(resolve_path(row.audio), row.channel, *times, row.source_location or row.id)
                if shared := next(filter(None, (part.find_overlap(span) for part in earlier_parts)), None):
                    faults.append(f"the same audio is also in {shared.source_location}")
                spans += [span] * (number < len(splits))
            report.problems += [f"{row.source_location or row.id}: {fault}" for fault in faults]
        earlier_parts.append(OverlapIndex(spans))
    report.notes += _notes(report.summaries)
    return report


def _measured(audio: Path, channel: int | None) -> float | InputError:
    """A recording's length. Decoding its end finds a file that was cut short, and a channel that is not there."""
    try:
        duration = audio_duration(audio)
        read_audio(audio, max(duration - 0.5, 0.0), None, channel)
    except InputError as error:
        return error
    return duration


def _row_faults(row: Row, duration: float | InputError | None, summary: Summary, language: Language) -> list[str]:
    faults = []
    seconds = row.stated_seconds
    if isinstance(duration, InputError):
        faults.append(str(duration))
    elif duration is not None:
        start, stop = row.start or 0.0, row.stop or duration
        seconds = max(min(stop, duration) - start, 0.0)
        if start >= duration or stop > duration + _SLACK_S:
            faults.append(f"{max(start, stop):g} s is past the end of {row.audio}, which lasts {duration:.2f} s")
    summary.rows += 1
    summary.user_fields.update(row.user_fields.keys())
    summary.seconds += seconds or 0.0
    summary.speakers.update([row.speaker] if row.speaker else [])
    summary.intents.update([row.intent] if row.intent else [])
    orthography = language.orthography
    text = orthography.remove_annotations(row.text or "", lambda removed: summary.letters.annotations.update([removed]))
    try:
        words, spans = words_and_spans(parse_tagged(text))
    except InputError as error:
        return [*faults, str(error)]
    plain = normalise_text(" ".join(words), language)
    characters = "".join(plain)
    summary.transcribed += row.text is not None
    summary.words += len(plain)
    summary.letters.add_utterance(" ".join(words), plain, orthography, row.source_location or row.id)
    summary.concepts.update(concept.name for concept in spans or row.slots or ())
    if seconds and not faults and len(characters) > MAX_CHARACTERS_PER_S * seconds:
        faults.append(f"the text is too long for its audio: {len(characters)} characters in {seconds:.2f} s")
    if undeclared := orthography.find_undeclared(plain):
        faults.append(f"the alphabet file does not list {', '.join(map(format_letter, undeclared))}")
    return faults


def _notes(summaries: dict[str, Summary]) -> Iterable[str]:
    """How each later part stands to the first, which is taken for the training data."""
    (first_name, first), *later = summaries.items()
    for name, summary in later:
        unseen = {
            "characters": summary.alphabet.keys() - first.alphabet.keys(),
            "concepts": summary.concepts.keys() - first.concepts.keys(),
            "intents": summary.intents.keys() - first.intents.keys(),
        }
        if both := first.speakers & summary.speakers:
            yield f"{name} has speakers who are also in {first_name}: {_listed(both)}"
        yield from (f"{name} has {kind} that {first_name} lacks: {_listed(new)}" for kind, new in unseen.items() if new)


def _listed(names: set[str], shown: int = 20) -> str:
    return " ".join(sorted(names)[:shown]) + f" and {len(names) - shown} more" * (len(names) > shown)
