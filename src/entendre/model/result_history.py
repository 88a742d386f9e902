"""The results that a stream has sent, so that a later reading of the same speech names the one it supersedes."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from entendre.records import Result

_MAX_RESULT_COUNT = 64  # more than one segment and its continuation can hold


class ResultHistory:
    def __init__(self, ids: Iterator[str]) -> None:
        self._ids = ids
        self._current: deque[Result] = deque(maxlen=_MAX_RESULT_COUNT)

    def publish(self, results: Iterable[Result]) -> list[Result]:
        """The results to send, with their ids. One that repeats the meaning of what it covers is left out."""
        published: list[Result] = []
        for result in results:
            covered = [earlier for earlier in self._current if covers(result, earlier)]
            if len(covered) == 1 and _get_meaning(covered[0]) == _get_meaning(result):
                continue
            # A result names only one other, so each further one is withdrawn by a rejection of its own.
            for earlier in covered[:-1]:
                reason = "part of a longer sentence"
                withdrawal = replace(earlier, intent=None, slots=(), confidence=0.0, rejection_reason=reason)
                published.append(replace(withdrawal, id=next(self._ids), superseded_result_id=earlier.id))
            for earlier in covered:
                self._current.remove(earlier)
            published.append(
                replace(result, id=next(self._ids), superseded_result_id=covered[-1].id if covered else None)
            )
            self._current.append(published[-1])
        return published


def covers(result: Result, other: Result) -> bool:
    """Whether the middle of the words of `other` lies in the span of `result`."""
    first, last = (other.words[0], other.words[-1]) if other.words else (other, other)
    return (result.start or 0.0) <= ((first.start or 0.0) + (last.end or 0.0)) / 2 < (result.end or 0.0)


def _get_meaning(result: Result) -> Any:
    return (result.intent, [(slot.name, slot.value) for slot in result.slots]) if result.intent else result.text
