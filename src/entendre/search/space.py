"""The read-only inputs of the beam search kernels, as tuples of arrays that numba accepts."""

from typing import NamedTuple

import numpy as np

from entendre.acoustic.base import Topology
from entendre.errors import LimitError
from entendre.lm.query import Tables
from entendre.search.graph import Graph
from entendre.search.state_key import MAX_UNIT_COUNT

STARTS_WORD, ENDS_WORD, SPELLS = 1, 2, 4  # the bits of `UnitTable.flags`


class UnitTable(NamedTuple):
    """An acoustic model's `Topology`, indexed by unit."""

    flags: np.ndarray  # 0 for the blank and the pauses
    self_loop_log_probs: np.ndarray
    exit_log_probs: np.ndarray
    pauses: np.ndarray  # the units allowed between words; the CTC word separator is one
    blank: int  # -1 without one


class LabelTable(NamedTuple):
    """The effect of each graph label on a hypothesis, indexed by label."""

    lm_word: np.ndarray  # -1 for a label that the n-gram model does not score
    bonus: np.ndarray
    # Hypotheses whose sequences of distinguishing labels differ are never merged, which yields the n-best list.
    is_distinguishing: np.ndarray


class BeamSearchConfig(NamedTuple):
    """`SearchOptions`, resolved for one acoustic model and one n-gram model."""

    beam: float
    max_active: int
    lm_weight: float
    word_bonus: float
    unknown_penalty: float
    blank_penalty: float
    join_penalty: float  # for a word that starts with no boundary before it
    split_penalty: float  # for a boundary inside a word
    distinguishes_spellings: bool  # `is_distinguishing`, for the units of out-of-vocabulary words
    lm_start_state: int
    lm_end_word: int  # -1 without an n-gram model


class SearchTables(NamedTuple):
    graph: Graph
    units: UnitTable
    labels: LabelTable
    lm: Tables
    config: BeamSearchConfig


def build_unit_table(topology: Topology, space_is_token: bool) -> UnitTable:
    """With `space_is_token`, as under a character n-gram model, the word separator is a label and not a pause."""
    unit_count = len(topology.pieces)
    if unit_count > MAX_UNIT_COUNT:
        raise LimitError(f"the search takes {MAX_UNIT_COUNT:,} units at most, not {unit_count:,}")
    flags = np.array(
        [SPELLS | STARTS_WORD * piece.startswith(" ") if piece else 0 for piece in topology.pieces], np.uint8
    )
    flags[list(topology.whole_words)] = STARTS_WORD | ENDS_WORD
    separators = [] if space_is_token else [unit for unit, piece in enumerate(topology.pieces) if piece == " "]
    pauses = np.array([*topology.pauses, *separators], np.int32)
    flags[pauses] = 0
    self_loop_log_probs, exit_log_probs = (
        np.zeros(unit_count, np.float32) if log_probs is None else log_probs.astype(np.float32)
        for log_probs in (topology.self_loop_log_probs, topology.exit_log_probs)
    )
    blank = -1 if topology.blank is None else topology.blank
    return UnitTable(flags, self_loop_log_probs, exit_log_probs, pauses, blank)
