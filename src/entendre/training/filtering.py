"""Dropping rows that cannot be trained on, with a warning that names them."""

import logging
from collections.abc import Sequence
from typing import TypeVar

from entendre.corpus import Row
from entendre.errors import InputError
from entendre.training.trainer import Example

_MAX_NAMED_ROWS = 10

_RowT = TypeVar("_RowT", Row, Example)

_log = logging.getLogger(__name__)


def filter_rows(rows: Sequence[_RowT], usable: Sequence[bool], cause: str) -> list[_RowT]:
    """Return the usable rows and log the others. Raise InputError if no row is usable.

    Generated examples have no `source_location` and are dropped without a warning, since a user cannot fix them.
    """
    if rows and not any(usable):
        raise InputError(f"{rows[0].source_location} ({rows[0].id}): in this row and in every other, {cause}")
    dropped = [
        f"{row.source_location} ({row.id})"
        for row, kept in zip(rows, usable, strict=True)
        if row.source_location and not kept
    ]
    if dropped:
        names = ", ".join(dropped[:_MAX_NAMED_ROWS]) + ", ..." * (len(dropped) > _MAX_NAMED_ROWS)
        _log.warning("left out %d of %d rows, where %s: %s", len(dropped), len(rows), cause, names)
    return [row for row, kept in zip(rows, usable, strict=True) if kept]
