"""A hypothesis's position in the graph, packed into one int64 so that it hashes and compares in one step.

From the high bits down: graph node (26 bits), call stack id (20), last unit (16), follows a word boundary (1).
"""

import numpy as np
from numba import njit

_UNIT_SHIFT, _STACK_SHIFT, _NODE_SHIFT = 1, 17, 37
MAX_NODE_COUNT = 1 << 63 - _NODE_SHIFT
MAX_STACK_COUNT = 1 << _NODE_SHIFT - _STACK_SHIFT
NO_UNIT = MAX_UNIT_COUNT = (1 << _STACK_SHIFT - _UNIT_SHIFT) - 1


@njit(cache=True, inline="always")
def pack_state_key(node: int, stack_id: int, last_unit: int, follows_boundary: int) -> int:
    position = np.int64(node) << _NODE_SHIFT | np.int64(stack_id) << _STACK_SHIFT
    return int(position | np.int64(last_unit) << _UNIT_SHIFT | np.int64(follows_boundary))


@njit(cache=True, inline="always")
def unpack_state_key(state_key: int) -> tuple[int, int, int, int]:
    """The inverse of `pack_state_key`."""
    stack_id, last_unit = state_key >> _STACK_SHIFT & MAX_STACK_COUNT - 1, state_key >> _UNIT_SHIFT & NO_UNIT
    return state_key >> _NODE_SHIFT, stack_id, last_unit, state_key & 1
