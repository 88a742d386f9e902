"""Pairing hypotheses with references: by id, and within a long recording by time."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from entendre.corpus import Row
from entendre.corpus.entries import invalid
from entendre.corpus.formats.stm import UNSCORED_TEXT
from entendre.errors import InputError
from entendre.records import Result
from entendre.scoring.resegment import Hypothesis, get_word_times, resegment
from entendre.text.tags import format_tagged

_log = logging.getLogger(__name__)

_SEGMENT_NUMBER = re.compile(r"-\d{4,5}$")  # `run` numbers the segments of a recording
_COMMANDS = TypeAdapter(list[dict[str, Any]])
_TIME_TOLERANCE_S = 0.1


class Pair(NamedTuple):
    position: int  # of the reference
    reference: Row
    hypothesis: Hypothesis | None


def match_rows(
    references: Iterable[Row], hypotheses: Iterable[Hypothesis], unexpected: list[str], ignore_gaps: bool = False
) -> Iterator[Pair]:
    """Yield a pair for each reference, and add the ids of the unmatched hypotheses to `unexpected`.

    Hypotheses are read ahead only as far as needed, so two files with the same ids in the same order are not held.
    """
    unread = map(_join_commands, _check_unique_ids(hypotheses, "hypotheses"))
    pending: dict[str, Hypothesis] = {}
    unmatched: dict[str, list[Pair]] = defaultdict(list)
    matched_by_id: set[str] = set()  # recordings whose hypotheses follow the references' segmentation
    for position, reference in enumerate(_check_unique_ids(references, "references")):
        while reference.id not in pending and (hypothesis := next(unread, None)):
            pending[hypothesis.id] = hypothesis
        if reference.id in pending and _is_same_segment(reference, pending[reference.id]):
            if reference.start is not None and not _has_generated_id(reference):
                matched_by_id.add(_get_recording_key(reference))
            yield Pair(position, reference, pending.pop(reference.id))
        else:
            unmatched[_get_recording_key(reference)].append(Pair(position, reference, None))
    candidates = {key: pairs for key, pairs in unmatched.items() if key not in matched_by_id}
    groups = _group_by_recording([*pending.values(), *unread], candidates, unexpected)
    outside_count = 0
    for recording, pairs in unmatched.items():
        if recording in groups:
            merged, count = resegment([pair.reference for pair in pairs], groups[recording], unexpected, ignore_gaps)
            pairs = [pair._replace(hypothesis=hypothesis) for pair, hypothesis in zip(pairs, merged, strict=True)]
            outside_count += count
        yield from (pair for pair in pairs if pair.reference.text != UNSCORED_TEXT)
    if outside_count:
        outcome = "are left out" if ignore_gaps else "count as insertions; --ignore-gaps leaves them out"
        _log.warning("%d hypothesis words are over 1 s from every reference, and %s", outside_count, outcome)


def _check_unique_ids(rows: Iterable[Any], description: str) -> Iterator[Any]:
    seen: set[str] = set()
    for row in rows:
        if row.id in seen:
            source_location = getattr(row, "source_location", "") or description
            raise InputError(f"{source_location}: the id {row.id!r} appears twice; ids must differ")
        seen.add(row.id)
        yield row


def _join_commands(hypothesis: Hypothesis) -> Hypothesis:
    """Add the words and slots of `additional_commands`, which are as much a part of the hypothesis."""
    if isinstance(hypothesis, Result):
        if not hypothesis.additional_commands:
            return hypothesis
        record = hypothesis.to_dict()
        hypothesis = Row.model_validate(
            record | {"text": format_tagged(hypothesis.text.split()), "user_fields": record}
        )
    if not (stated := hypothesis.user_fields.get("additional_commands")):
        return hypothesis
    try:
        others = _COMMANDS.validate_json(stated) if isinstance(stated, str) else _COMMANDS.validate_python(stated)
        commands = [hypothesis, *(Row.model_validate(other | {"user_fields": other}) for other in others)]
    except ValidationError as error:
        raise invalid(f"{hypothesis.source_location}: additional_commands", error) from error
    tokens = [token for command in commands for token in (command.text or "").split()]
    times = [time for command in commands for time in get_word_times(command)]
    words = []
    if len(times) == len(tokens):  # the first command's text also holds the speech between and after the others
        words = [{"start": time, "end": time} for time in sorted(times)]
        tokens = [tokens[index] for index in sorted(range(len(times)), key=times.__getitem__)]
    slots = [slot for command in commands for slot in command.slots or ()]
    return hypothesis.model_copy(update={"text": " ".join(tokens), "slots": slots, "user_fields": {"words": words}})


def _get_recording_key(reference: Row) -> str:
    if reference.audio:
        return str(reference.audio)
    is_segment = reference.start is not None or reference.end is not None
    return reference.recording_name or (re.sub(r"[-_]\d+$", "", reference.id) if is_segment else reference.id)


def _has_generated_id(reference: Row) -> bool:
    """Whether `run` could give the same id to another segment of the recording."""
    name = reference.audio.stem if reference.audio else _get_recording_key(reference)
    return name in (reference.id, _SEGMENT_NUMBER.sub("", reference.id))


def _is_same_segment(reference: Row, hypothesis: Hypothesis) -> bool:
    if (reference.start is None and reference.stop is None) or not _has_generated_id(reference):
        return True
    start, end = reference.start or 0.0, reference.stop or float("inf")
    if hypothesis.start is not None and hypothesis.end is not None:
        is_same_end = reference.stop is None or abs(hypothesis.end - end) <= _TIME_TOLERANCE_S
        return is_same_end and abs(hypothesis.start - start) <= _TIME_TOLERANCE_S
    return all(start - _TIME_TOLERANCE_S <= time <= end + _TIME_TOLERANCE_S for time in get_word_times(hypothesis))


def _group_by_recording(
    hypotheses: list[Hypothesis], references: dict[str, list[Pair]], unexpected: list[str]
) -> dict[str, list[Hypothesis]]:
    keys_by_name: dict[str, set[str]] = defaultdict(set)
    for key, pairs in references.items() if hypotheses else ():
        for name in _list_reference_names(key, [pair.reference for pair in pairs]):
            keys_by_name[_normalise_name(name)].add(key)
    groups = defaultdict(list)
    unassigned = []
    for hypothesis in hypotheses:
        matches = (keys_by_name.get(_normalise_name(name), ()) for name in _list_hypothesis_names(hypothesis))
        if found := next((keys for keys in matches if len(keys) == 1), None):
            groups[next(iter(found))].append(hypothesis)
        else:
            unassigned.append(hypothesis)
    if not groups and len(references) == 1 and _is_one_recording(unassigned):
        ((key, pairs),) = references.items()
        if pairs[0].position == 0 and pairs[0].reference.audio is None:  # a transcript file under another name
            return {key: unassigned}
    unexpected += [hypothesis.id for hypothesis in unassigned]
    return groups


def _is_one_recording(hypotheses: list[Hypothesis]) -> bool:
    is_timed = all(hypothesis.start is not None or get_word_times(hypothesis) for hypothesis in hypotheses)
    return is_timed and len({_list_hypothesis_names(hypothesis)[0] for hypothesis in hypotheses}) == 1


def _list_reference_names(key: str, references: list[Row]) -> Iterator[str]:
    yield key
    if references[0].recording_name:
        yield references[0].recording_name
    if len(references) == 1:
        yield references[0].id
    if audio := references[0].audio:
        for length in range(1, len(audio.parts) + 1):  # `run` names files of the same stem by their paths
            yield (path := "/".join(audio.parts[-length:]))
            yield path.removesuffix(audio.suffix)


def _list_hypothesis_names(hypothesis: Hypothesis) -> list[str]:
    if isinstance(hypothesis, Row) and hypothesis.recording_name:
        return [hypothesis.recording_name]
    if isinstance(hypothesis, Row) and hypothesis.audio:
        return [str(hypothesis.audio), hypothesis.audio.stem]
    is_segment = hypothesis.start is not None
    return [_SEGMENT_NUMBER.sub("", hypothesis.id)] * is_segment + [hypothesis.id]


def _normalise_name(name: str) -> str:
    return "_".join(name.split())  # as a CTM file has to write it
