"""The search's mutable structures: hash tables of hypotheses, interned call stacks, and traceback events.

No kernel allocates them. A kernel reports a full buffer, and `DecoderState` enlarges it and repeats the frame.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

HYPOTHESIS = np.dtype(
    [
        ("state_key", "i8"),
        ("lm_state", "i8"),
        ("history_hash", "i8"),  # of the distinguishing labels so far
        ("score", "f8"),
        ("event", "i4"),  # the index of its last traceback event
        ("bucket", "i4"),  # its index in `HypothesisTable.buckets`, or NO_BUCKET once it has survived pruning
    ],
    align=True,
)
NO_BUCKET = NOT_STORED = -1

# A path is a linked list of events. `symbol` is a unit that starts at `frame`, or ~label.
EVENT = np.dtype([("previous", "i4"), ("symbol", "i4"), ("frame", "i4")])

STACK_FRAME = np.dtype([("return_node", "i4"), ("parent", "i4")])
EMPTY_STACK = 0

_HASH_MULTIPLIER = -7046029254386353131  # 2**64 divided by the golden ratio


class HypothesisTable(NamedTuple):
    """An open-addressing hash table. The caller holds the row count; at `len(rows)` the table has overflowed."""

    rows: np.ndarray  # of HYPOTHESIS
    buckets: np.ndarray  # a row index plus 1, or 0; twice as many as rows, and a power of two


class CallStacks(NamedTuple):
    """Every call stack so far, interned: a stack's id is the index of its top frame."""

    frames: np.ndarray  # of STACK_FRAME; frames[EMPTY_STACK] is unused
    buckets: np.ndarray  # a stack id, or 0
    size: np.ndarray  # (1,) the number of ids in use


class Workspace(NamedTuple):
    active: np.ndarray  # of HYPOTHESIS: the survivors of the last frame
    emitted: HypothesisTable  # the candidates for the next frame
    expanded: HypothesisTable  # the hypotheses reached over non-emitting arcs
    pending_rows: np.ndarray  # a stack of the rows of `expanded` whose arcs are still to be followed
    stacks: CallStacks
    events: np.ndarray  # of EVENT


def allocate_table(capacity: int) -> HypothesisTable:
    return HypothesisTable(np.empty(capacity, HYPOTHESIS), np.zeros(2 * capacity, np.int32))


def allocate_stacks(capacity: int) -> CallStacks:
    return CallStacks(np.empty(capacity, STACK_FRAME), np.zeros(2 * capacity, np.int32), np.ones(1, np.int64))


@njit(cache=True, inline="always")
def extend_hash(history_hash: int, value: int) -> int:
    return history_hash * _HASH_MULTIPLIER + value


@njit(cache=True, inline="always")
def _find_first_bucket(key: int, bucket_count: int) -> int:
    return key * _HASH_MULTIPLIER >> 36 & bucket_count - 1  # the high bits of the product are the well-mixed ones


@njit(cache=True, inline="always")
def merge_hypothesis(
    rows: np.ndarray, buckets: np.ndarray, row_count: int, identity: tuple[int, int, int], score: float, event: int
) -> tuple[int, int]:
    """Viterbi recombination: keep the best score for each `identity`, which is (state_key, lm_state, history_hash).

    Return the new row count, and the row that now holds this hypothesis or NOT_STORED.
    """
    state_key, lm_state, history_hash = identity
    bucket = _find_first_bucket((state_key ^ state_key >> 31) + lm_state * 40503 + history_hash, len(buckets))
    while buckets[bucket]:
        row = buckets[bucket] - 1
        other = rows[row]
        if other.state_key == state_key and other.lm_state == lm_state and other.history_hash == history_hash:
            if score <= other.score:
                return row_count, NOT_STORED
            other.score, other.event = score, event
            return row_count, row
        bucket = (bucket + 1) & len(buckets) - 1
    if row_count == len(rows):
        return row_count, NOT_STORED
    added = rows[row_count]
    added.state_key, added.lm_state, added.history_hash = identity
    added.score, added.event, added.bucket = score, event, bucket
    buckets[bucket] = row_count + 1
    return row_count + 1, row_count


@njit(cache=True, inline="always")
def push_frame(stacks: CallStacks, parent: int, return_node: int) -> int:
    """Return the id of the stack `parent` with `return_node` on top, or NOT_STORED if `stacks` is full."""
    frames, buckets, size = stacks
    bucket = _find_first_bucket(return_node * len(frames) + parent, len(buckets))
    while buckets[bucket]:
        frame = frames[buckets[bucket]]
        if frame.return_node == return_node and frame.parent == parent:
            return buckets[bucket]
        bucket = (bucket + 1) & len(buckets) - 1
    stack_id = size[0]
    if stack_id == len(frames):
        return NOT_STORED
    frames[stack_id].return_node, frames[stack_id].parent = return_node, parent
    buckets[bucket], size[0] = stack_id, stack_id + 1
    return stack_id


@njit(cache=True)
def copy_stacks(source: CallStacks, target: CallStacks) -> None:
    """Fill the empty `target`. Frames are pushed in order, so every stack keeps its id."""
    for frame in source.frames[1 : source.size[0]]:
        push_frame(target, frame.parent, frame.return_node)


@njit(cache=True, inline="always")
def append_event(events: np.ndarray, event_count: int, previous: int, symbol: int, frame: int) -> int:
    event = events[event_count]
    event.previous, event.symbol, event.frame = previous, symbol, frame
    return event_count + 1


@njit(cache=True)
def backtrack_events(events: np.ndarray, last_event: int) -> np.ndarray:
    """The events of the path that ends at `last_event`, in order, as rows of (symbol, frame)."""
    length, event = 0, last_event
    while event > 0:
        length, event = length + 1, events[event].previous
    path = np.empty((length, 2), np.int64)
    for index in range(length - 1, -1, -1):
        path[index, 0], path[index, 1] = events[last_event].symbol, events[last_event].frame
        last_event = events[last_event].previous
    return path
