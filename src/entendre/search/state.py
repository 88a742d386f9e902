"""The state of one search, which the caller owns so that the search can resume with more frames."""

import numpy as np

from entendre.errors import LimitError
from entendre.search.beam import MAX_EVENTS_PER_ROW, advance_frames, find_final_hypotheses
from entendre.search.hypotheses import (
    EMPTY_STACK,
    EVENT,
    HYPOTHESIS,
    NO_BUCKET,
    Workspace,
    allocate_stacks,
    allocate_table,
    backtrack_events,
    copy_stacks,
)
from entendre.search.nonemitting import OVERFLOW
from entendre.search.space import SearchTables
from entendre.search.state_key import MAX_STACK_COUNT, NO_UNIT, pack_state_key

_MIN_CAPACITY, _MAX_CAPACITY = 2048, MAX_STACK_COUNT  # hypotheses in one frame, and call stacks in one search
_ROWS_PER_ACTIVE = 16


class DecoderState:
    """Made by `Decoder.create_state`, for one utterance and one thread. Memory grows linearly with its frames."""

    def __init__(
        self, space: SearchTables, path_count: int = 1, by_meaning: bool = False, capacity: int | None = None
    ) -> None:
        """`capacity`, a power of two, is the initial size of the buffers. Results do not depend on it."""
        self.space, self.path_count, self.by_meaning = space, path_count, by_meaning
        self.frame_count = 0
        self._chunks = [np.zeros((0, len(space.units.flags)), np.float32)]
        expected_rows = min(max(_ROWS_PER_ACTIVE * space.config.max_active, _MIN_CAPACITY), _MAX_CAPACITY)
        capacity = capacity or 1 << (expected_rows - 1).bit_length()
        self._workspace = _allocate_workspace(capacity, np.empty(2 * MAX_EVENTS_PER_ROW * capacity, EVENT))
        state_key = pack_state_key(int(space.graph.entries[0]), EMPTY_STACK, NO_UNIT, 1)
        self._workspace.active[0] = state_key, space.config.lm_start_state, 0, 0.0, 0, NO_BUCKET
        self._workspace.events[0] = -1, NO_UNIT, 0
        self._active_count = self._event_count = 1

    @property
    def log_probs(self) -> np.ndarray:
        """Every frame so far, shaped (frame_count, unit_count)."""
        if len(self._chunks) > 1:
            self._chunks = [np.concatenate(self._chunks)]
        return self._chunks[0]

    def advance(self, log_probs: np.ndarray) -> None:
        """Consume C-contiguous float32 `log_probs`, which the state keeps and the caller must not modify."""
        if not self.frame_count:
            self._chunks.clear()
        self._chunks.append(log_probs)
        while True:
            consumed_count, self._active_count, self._event_count = advance_frames(
                log_probs, self.space, self._workspace, self.frame_count, self._active_count, self._event_count
            )
            self.frame_count += consumed_count
            log_probs = log_probs[consumed_count:]
            if not len(log_probs):
                return
            self._grow_buffers()

    def find_final_hypotheses(self) -> np.ndarray:
        """The hypotheses that can end at the current frame, best first. They are valid until the next `advance`."""
        counts = self.frame_count, self._active_count, self._event_count
        while (final_count := find_final_hypotheses(self.space, self._workspace, *counts)) == OVERFLOW:
            self._grow_buffers()
        hypotheses = self._workspace.expanded.rows[:final_count]
        return hypotheses[np.argsort(-hypotheses["score"], kind="stable")]

    def get_active_hypotheses(self) -> tuple[np.ndarray, np.ndarray]:
        """The survivors of the last frame, and the stack frames that their stack ids index."""
        return self._workspace.active[: self._active_count], self._workspace.stacks.frames

    def backtrack(self, hypothesis: np.void) -> np.ndarray:
        return backtrack_events(self._workspace.events, hypothesis["event"])

    def _grow_buffers(self) -> None:
        previous, capacity = self._workspace, len(self._workspace.active)
        required_event_count = self._event_count + MAX_EVENTS_PER_ROW * capacity
        if required_event_count > len(previous.events):
            events = np.empty(2 * required_event_count, EVENT)
            events.view(np.int32)[: 3 * self._event_count] = previous.events[: self._event_count].view(np.int32)
            self._workspace = previous._replace(events=events)
            return
        if capacity >= _MAX_CAPACITY:
            raise LimitError(
                f"the search needs over {_MAX_CAPACITY:,} hypotheses or call stacks at frame {self.frame_count}; "
                f"lower beam={self.space.config.beam:g} or max_active={self.space.config.max_active}"
            )
        self._workspace = _allocate_workspace(2 * capacity, previous.events)
        self._workspace.active[: self._active_count] = previous.active[: self._active_count]
        copy_stacks(previous.stacks, self._workspace.stacks)


def _allocate_workspace(capacity: int, events: np.ndarray) -> Workspace:
    return Workspace(
        active=np.empty(capacity, HYPOTHESIS),
        emitted=allocate_table(capacity),
        expanded=allocate_table(capacity),
        pending_rows=np.empty(capacity, np.int32),
        stacks=allocate_stacks(capacity),
        events=events,
    )
