"""Loading ahead of the consumer, in threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_Input = TypeVar("_Input")
_Output = TypeVar("_Output")


def prefetch(
    load: Callable[[_Input], _Output], items: Iterable[_Input], thread_count: int
) -> Generator[_Output, None, None]:
    """Yield `load(item)` for each item in order, with at most two results buffered for each thread."""
    pool = ThreadPoolExecutor(thread_count)
    pending: deque[Future[_Output]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(load, item))
            if len(pending) > 2 * thread_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
