"""A bound on the growth of the server's log."""

import logging

MAX_RECORDS_PER_WINDOW = 10
WINDOW_S = 60.0


class RateLimitFilter(logging.Filter):
    """Passes `MAX_RECORDS_PER_WINDOW` records in each `WINDOW_S`, then one notice that the rest are dropped."""

    def __init__(self) -> None:
        super().__init__()
        self._window_start, self._record_count = 0.0, 0

    def filter(self, record: logging.LogRecord) -> bool:
        if abs(record.created - self._window_start) >= WINDOW_S:
            self._window_start, self._record_count = record.created, 0
        self._record_count += 1
        if self._record_count == MAX_RECORDS_PER_WINDOW + 1:
            record.msg, record.args, record.exc_info = (
                "Log rate limit: dropping errors for up to %g s",
                (WINDOW_S,),
                None,
            )
        return self._record_count <= MAX_RECORDS_PER_WINDOW + 1
