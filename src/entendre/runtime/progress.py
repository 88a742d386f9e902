"""Progress on standard error. Jobs log through `logging` and count through `track`; both are silent in a library."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich import progress
from rich.markup import escape

from entendre.runtime.terminal import TerminalConsole

T = TypeVar("T")

console = TerminalConsole(stderr=True, soft_wrap=True)
_log = logging.getLogger("entendre")


def _shown() -> bool:
    return console.is_terminal and _log.isEnabledFor(logging.INFO)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Iterate, with a bar and the time left when a terminal is watching."""
    return progress.track(items, escape(description), total, console=console, transient=True) if _shown() else items


@contextmanager
def working(description: str) -> Iterator[None]:
    """Announce a step that cannot count its progress, and show its elapsed time on a terminal."""
    _log.info(description)
    columns = progress.SpinnerColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=console, transient=True, disable=not _shown()) as spinner:
        spinner.add_task("", total=None)
        yield
