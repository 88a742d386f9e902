"""Finding the entries of a list that speech cannot tell apart, or may confuse."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from typing import Any, NamedTuple

from entendre.domain.templates import Choice, Rule, Series, Template
from entendre.errors import InputError
from entendre.io.yaml_file import Text
from entendre.text.normalise import readings, split_written
from entendre.text.sound_key import compute_sound_key

_MAX_FORMS = 64  # compared for one entry
_MAX_WARNINGS = 20  # for one list

_log = logging.getLogger(__name__)


class WrittenEntry(NamedTuple):
    text: Text
    template: Template
    value: Any
    context: str = ""  # entries that differ in it are told apart by the sentence


def check_list_entries(name: str, entries: Sequence[WrittenEntry], language: str) -> None:
    """Raise InputError if an entry can only be said as another one is. Log a warning for a pair that sounds alike."""
    _check_comments(entries)
    entries = [entry for entry in entries if entry.value is not None]
    forms = [_list_spoken_forms(entry.template, language) for entry in entries]
    indices_by_key: dict[tuple[str, str], list[int]] = {}
    warnings: dict[tuple[int, int], str] = {}
    for index, entry in enumerate(entries):
        for form in sorted(forms[index]):
            sound_key = "".join(compute_sound_key(word, language) for word in form.split())
            similar = indices_by_key.setdefault((sound_key, entry.context), [])
            for other_index in similar[-_MAX_FORMS:]:
                other = entries[other_index]
                if str(other.value).casefold() == str(entry.value).casefold():
                    continue
                pair = (
                    f"{entry.text.source_location}: in the list {name!r}, {str(entry.text)!r} and {str(other.text)!r} "
                    f"({other.text.source_location})"
                )
                if forms[index] <= forms[other_index] or forms[other_index] <= forms[index]:
                    raise InputError(
                        f"{pair} cannot be told apart: both are spoken as {min(forms[index] & forms[other_index])!r}; "
                        "write the spoken words (in hassil YAML, under `in:`, with the value under `out:`)"
                    )
                warnings[index, other_index] = f"{pair} sound alike, and may be confused"
            similar.append(index)
    for warning in islice(warnings.values(), _MAX_WARNINGS):
        _log.warning("%s", warning)
    if len(warnings) > _MAX_WARNINGS:
        _log.warning("The list %r has %d more pairs that sound alike", name, len(warnings) - _MAX_WARNINGS)


def _check_comments(entries: Sequence[WrittenEntry]) -> None:
    """YAML takes the `#2` of an unquoted `Studio #2` for a comment."""
    comments: dict[str, str] = {}
    for text in (entry.text for entry in entries if entry.text.comment):
        if text.comment[1].isdecimal() or comments.setdefault(text, text.comment) != text.comment:
            raise InputError(
                f"{text.source_location}: YAML reads {text.comment!r} as a comment, which leaves {str(text)!r}; "
                f'write "{text} {text.comment}" in quotes, or put a space after the # of a comment'
            )


def _list_spoken_forms(template: Template, language: str) -> set[str]:
    choices = (
        product(*(readings(word, language) for word in split_written(text, language)))
        for text in _expand_template(template)
    )
    return {" ".join(chain(*words)) for words in islice(chain.from_iterable(choices), _MAX_FORMS)} - {""}


def _expand_template(template: Template, depth: int = 0) -> list[str]:
    """Up to `_MAX_FORMS` texts of a template. Lists, permutations and deeply nested parts give none."""
    texts: Iterator[str] = iter(())
    if isinstance(template, str):
        return [template]
    if depth < 8 and isinstance(template, Rule):
        return _expand_template(template.body, depth + 1)
    if depth < 8 and isinstance(template, Choice | Series):
        items = [_expand_template(item, depth + 1) for item in template.items]
        texts = chain(*items) if isinstance(template, Choice) else map("".join, product(*items))
    return list(islice(texts, _MAX_FORMS))
