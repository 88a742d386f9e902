"""The column headings and JSON keys that name a row's fields, and the times that they hold."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

TIME_FIELDS = ("start", "end", "duration")

# Each field's names in order of priority, in lower case and without spaces or punctuation.
_NAMES = {
    "id": "id uttid utteranceid",
    "audio": "audio audiofile audiopath audiofilepath audiofilename wav wavfilename path filename filepath file",
    "start": "start starttime begin begintime tmin xmin tstart timestart segmentstart onset offset",
    "end": "end endtime stop stoptime tmax xmax tend timeend segmentend",
    "duration": "duration dur",
    "channel": "channel",
    "speaker": "speaker speakerid spkid clientid",
    "text": "text transcript transcription sentence wrd",
    "intent": "intent",
    "slots": "slots",
    "confidence": "confidence",
}
_SECONDS_PER_UNIT = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds", "ssmsec", "hhmmssms", "hhmmss"), 1.0),
    **dict.fromkeys(("ms", "msec", "msecs", "millis", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("min", "minutes"), 60.0),
}
_FIELDS_BY_NAME = {
    name + infix + unit: (field, (priority, scale != 1, unit), scale)
    for field, names in _NAMES.items()
    for priority, name in enumerate(names.split())
    for unit, scale in (_SECONDS_PER_UNIT if field in TIME_FIELDS else {"": 1.0}).items()
    for infix in (("", "in") if unit else ("",))
}
_TIME_WORDS = {
    "start": re.compile(r"(?<![a-z])(start|begin|beg|onset|t0|debut|début|inicio|anfang|beginn)(?![a-z])|^from$"),
    "end": re.compile(r"(?<![a-z])(end|stop|finish|fin|ende)(?![a-z])|^to$"),
}
_GROUPED_NUMBER = re.compile(r"(\d{1,3}(?P<separator>[\s'’.,])\d{3}(?:(?P=separator)\d{3})*)([.,]\d+)?")


class Column(NamedTuple):
    position: int
    scale: float = 1.0  # seconds per unit, for a time


def normalise_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


@lru_cache(maxsize=256)
def match_fields(names: tuple[str, ...]) -> dict[str, Column]:
    """The column of each field that `names` has. The caller must not modify the cached result."""
    keys = list(map(normalise_name, names))
    has_onset = any(key.startswith("onset") and key in _FIELDS_BY_NAME for key in keys)
    matches = [(_FIELDS_BY_NAME[key], position) for position, key in enumerate(keys) if key in _FIELDS_BY_NAME]
    columns: dict[str, Column] = {}
    for (field, _, scale), position in sorted(matches):
        is_end = has_onset and keys[position].startswith("offset")  # in NeMo, an offset is a start
        columns.setdefault("end" if is_end else field, Column(position, scale))
    return columns


@lru_cache(maxsize=256)
def find_duplicate_name(names: tuple[str, ...]) -> str | None:
    """A name of a field that occurs twice, in any spelling."""
    keys = list(map(normalise_name, names))
    positions = (column.position for column in match_fields(names).values())
    return next((names[position] for position in positions if keys.count(keys[position]) > 1), None)


def parse_number(name: str, value: Any, scale: float = 1.0, *, comma_is_ambiguous: bool = False) -> float:
    """Parse a number with a decimal point or comma, or a time as h:mm:ss. Raises ValueError with the cause."""
    text = str(value).strip().replace("−", "-")
    if match := re.fullmatch(r"([\d.,]+)\s*([a-z]+)", text):
        text, scale = (match[1], _SECONDS_PER_UNIT[match[2]]) if match[2] in _SECONDS_PER_UNIT else (text, scale)
    if isinstance(value, str) and (match := _GROUPED_NUMBER.fullmatch(text)):
        separator = match["separator"]
        if separator not in ".," or match[3] or text.count(separator) > 1:
            text = match[1].replace(separator, "") + (match[3] or "")
        elif text[0] != "0" and (scale < 1 or (comma_is_ambiguous and separator == ",")):
            raise ValueError(f"the {name} {text} could have a decimal or a thousands separator; write it without one")
    parts = text.removeprefix("-").replace(",", ".").split(":", 2)
    try:
        number = sum(float(part) * 60**power for power, part in enumerate(reversed(parts)))
    except ValueError:
        raise ValueError(f"the {name} must be a number, not {value!r:.40}") from None
    return (-1 if text.startswith("-") else 1) * (round(number * scale, 6) if scale != 1 and not parts[1:] else number)


def check_unread_times(entry: dict[str, Any]) -> None:
    """Raise ValueError if a user's key appears to bound the utterance, which would else be the whole recording."""
    if not entry.get("audio") or entry.get("end") is not None:
        return
    for name, value in entry.get("user_fields", {}).items():
        field = _guess_time_field(name)
        if field and entry.get(field) is None and re.fullmatch(r"\d[\d.,:]*", str(value)):
            raise ValueError(
                f"{name!r} looks like the {field} time, in an unknown unit; rename it to '{field}' (seconds) or "
                f"'{field}_ms', or to a name without that word if it is not a time"
            )


@lru_cache(maxsize=256)
def _guess_time_field(name: str) -> str | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().strip()
    if re.search(r"date|year|char|line|page|word|token", words):
        return None
    return next((field for field, pattern in _TIME_WORDS.items() if pattern.search(words)), None)
