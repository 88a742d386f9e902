"""The text of a result for a client that matches it against sentence templates again, as Home Assistant does."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from entendre.domain.replacements import list_spoken_forms
from entendre.model.model import Model
from entendre.records import Result, Slot
from entendre.text.locale import get_locale


class TranscriptWriter:
    def __init__(self, model: Model, written_phrases: Iterable[str]) -> None:
        self._model, self._language = model, model.settings.language
        self._written_forms = {key: phrase for phrase in written_phrases for key in self._compute_keys(phrase)}
        locale = get_locale(self._language)
        self._fillers = (*locale.fillers, *locale.politeness_phrases)
        self._conjunction = next(iter(locale.conjunctions), "")

    def write(self, results: Sequence[Result]) -> str:
        """Without rejected utterances: their words, parsed as typed text, could be a command with confidence 1."""
        if not self._model.schema.intents:
            return " ".join(result.text for result in results)
        superseded_ids = {result.superseded_result_id for result in results}
        commands = [result for result in results if result.intent and result.id not in superseded_ids]
        return f" {self._conjunction} ".join(map(self._write_command, commands))

    def _write_command(self, command: Result) -> str:
        """With names as their lists write them and without fillers, so far as that keeps the meaning."""
        written_forms = {slot.heard: self._find_written_form(slot) for slot in command.slots if slot.heard}
        for replacements in (dict.fromkeys(self._fillers, "") | written_forms, written_forms):
            text = _replace_phrases(command.text, replacements)
            if text == command.text or _get_meaning(self._model.parse(text)) == _get_meaning(command):
                return text
        return command.text

    def _find_written_form(self, slot: Slot) -> str:
        key = _remove_separators(slot.heard)
        if isinstance(slot.value, str) and key in self._compute_keys(slot.value):
            return slot.value
        return self._written_forms.get(key, slot.heard)

    def _compute_keys(self, phrase: str) -> list[str]:
        return [_remove_separators("".join(words)) for words in list_spoken_forms(phrase, self._language)]


def _replace_phrases(text: str, replacements: dict[str, str]) -> str:
    if not replacements:
        return text
    alternatives = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    return " ".join(re.sub(rf"(?<![\w-])({alternatives})(?![\w-])", lambda match: replacements[match[0]], text).split())


def _remove_separators(text: str) -> str:
    return re.sub(r"[ '-]", "", text)


def _get_meaning(result: Result) -> tuple[str | None, list[tuple[str, Any]]]:
    return result.intent, [(slot.name, slot.value) for slot in result.slots]
