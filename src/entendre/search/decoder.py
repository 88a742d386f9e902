"""The search's public interface: validation and set-up in Python, around the kernels in `beam`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from entendre.acoustic.base import Units
from entendre.automaton import Automaton, build_word_loop
from entendre.errors import InputError, LimitError
from entendre.lm.query import NO_TABLES
from entendre.records import Result
from entendre.runtime.copies import copy_with
from entendre.search.graph import Graph, build_piece_tree, compile_graph, replace_subgraphs
from entendre.search.options import GRAMMAR_SEARCH, GREEDY_SEARCH, SearchOptions
from entendre.search.path import Path, join_characters, read_path
from entendre.search.space import BeamSearchConfig, LabelTable, SearchTables, build_unit_table
from entendre.search.state import DecoderState
from entendre.search.state_key import MAX_NODE_COUNT
from entendre.search.trace import build_path
from entendre.search.word_acceptor import WordAcceptor
from entendre.text.tags import SPACE, STAR, SemanticTag, Token, from_lm_word, to_lm_word

if TYPE_CHECKING:
    from entendre.lm import NgramModel

_LM_SPECIALS = ("<s>", "</s>", "<unk>")
_CANDIDATES_PER_PATH = 4  # final hypotheses that differ only in their last unit give the same path


class Decoder:
    """Finds the best paths through frame log_probs: under an automaton, an n-gram model, both, or (greedy) neither.

    A decoder is immutable, so threads may share one: the `with_` methods return copies, and the caller holds the
    `DecoderState` of a search in progress.
    """

    def __init__(
        self,
        units: Units,
        frame_s: float,
        automaton: Automaton | None = None,
        lm: NgramModel | None = None,
        options: SearchOptions | None = None,
    ) -> None:
        self.units, self.frame_s, self.lm = units, frame_s, lm
        self.options = options or (SearchOptions() if lm else GRAMMAR_SEARCH if automaton else GREEDY_SEARCH)
        self._is_open = automaton is None
        self._has_character_lm = bool(lm and lm.characters)
        self._lm_words = {word: index for index, word in enumerate(lm.vocabulary)} if lm else {}
        self._unit_table = build_unit_table(units.topology, self._has_character_lm)
        self._piece_tree = build_piece_tree(units.topology.pieces)
        self.automaton = automaton or self._build_open_automaton()
        self._tokens = self.automaton.tokens
        self._graph, self._labels = self._compile_automaton(self.automaton)
        # These can repeat without consuming a frame, so they would yield an unbounded number of distinct hypotheses.
        self._loop_labels = [
            self._tokens.index(token)
            for token in (STAR, SPACE)
            if self._is_open and token in self._tokens and "" in self._spell_token(token)
        ]
        self._labels.is_distinguishing[self._loop_labels] = False

    def with_options(self, **changes: Any) -> Decoder:
        return copy_with(self, options=SearchOptions(**self.options.model_dump() | changes))

    def with_nonterminal(self, names: Sequence[str], replacement: Automaton) -> Decoder:
        """Replace the nonterminals of these `names`. Only `replacement` is compiled."""
        graph, labels = self._compile_automaton(replacement)
        indices = [index for index, name in enumerate(self.automaton.nonterminals) if name in names]
        return copy_with(
            self,
            _graph=replace_subgraphs(self._graph, indices, graph, len(self._tokens)),
            _labels=LabelTable(*map(np.concatenate, zip(self._labels, labels, strict=True))),
            _tokens=self._tokens + replacement.tokens,
        )

    def with_bonuses(self, bonus: Callable[[SemanticTag], float]) -> Decoder:
        """Add to the score of paths through certain tags; -inf forbids a tag."""
        bonuses = [bonus(token) if isinstance(token, SemanticTag) else 0.0 for token in self._tokens]
        return copy_with(self, _labels=self._labels._replace(bonus=np.array(bonuses, np.float32)))

    def decode(self, log_probs: np.ndarray) -> Result:
        """The best path's result, with no rejection. It is empty when no path fits the frames."""
        paths = self.find_paths(log_probs)
        return self.read(paths[0], log_probs) if paths else Result()

    def read(self, path: Path, log_probs: np.ndarray) -> Result:
        return read_path(path, log_probs, self.frame_s, self.units.topology.blank, is_grammar=not self._is_open)

    def find_paths(self, log_probs: np.ndarray, n: int = 1, *, by_meaning: bool = False) -> list[Path]:
        """Search a whole utterance: `create_state`, `advance` and `finalize` in one call."""
        state = self.create_state(n, by_meaning=by_meaning)
        state.advance(np.require(self._check_shape(log_probs), np.float32, ["C", "W"]))
        return self.finalize(state)

    def create_state(self, n: int = 1, *, by_meaning: bool = False) -> DecoderState:
        """Start a search for up to `n` paths that differ in their tokens, or with `by_meaning` in their tags."""
        labels = self._labels
        if n == 1:
            labels = labels._replace(is_distinguishing=np.zeros(len(labels.bonus), bool))
        elif not by_meaning:
            labels = labels._replace(is_distinguishing=np.ones(len(labels.bonus), bool))
            labels.is_distinguishing[self._loop_labels] = False
        config = self._build_config(distinguishes_spellings=n > 1 and not by_meaning)
        lm_tables = self.lm.tables if self.lm else NO_TABLES
        return DecoderState(SearchTables(self._graph, self._unit_table, labels, lm_tables, config), n, by_meaning)

    def advance(self, state: DecoderState, log_probs: np.ndarray) -> None:
        """Consume the next frames: (frame_count, unit_count), in natural log. Chunk sizes never change the result."""
        state.advance(np.array(self._check_shape(log_probs), np.float32, order="C"))  # the caller may reuse its buffer

    def finalize(self, state: DecoderState) -> list[Path]:
        """The paths that end at the last frame so far, best first. `state` can still advance afterwards."""
        if not state.frame_count:
            return []
        hypotheses = state.find_final_hypotheses()
        if not len(hypotheses) and self._is_open:  # every survivor is inside a word or a slot
            state = _repeat_with_wider_beam(state)
            hypotheses = state.find_final_hypotheses()
        paths: dict[tuple[Token, ...], Path] = {}
        for hypothesis in hypotheses[: 1 if state.path_count == 1 else _CANDIDATES_PER_PATH * state.path_count]:
            path = self._build_path(state.backtrack(hypothesis), state.log_probs, float(hypothesis["score"]))
            paths.setdefault(tuple(filter(_has_meaning, path.tokens) if state.by_meaning else path.tokens), path)
            if len(paths) == state.path_count:
                break
        return list(paths.values())

    def create_word_acceptor(self) -> WordAcceptor:
        """The same sentences, with replaced nonterminals and forbidden tags, for `search.constrained`."""
        return WordAcceptor(self._graph, self._tokens, self._labels.bonus)

    def _check_shape(self, log_probs: np.ndarray) -> np.ndarray:
        unit_count = len(self._unit_table.flags)
        if log_probs.ndim != 2 or log_probs.shape[1] != unit_count:
            raise InputError(f"log_probs must be shaped (frame_count, {unit_count}), not {log_probs.shape}")
        return log_probs

    def _build_open_automaton(self) -> Automaton:
        vocabulary = [from_lm_word(word) for word in self._lm_words if word not in _LM_SPECIALS]
        tags = [tag for tag in getattr(self.units, "tags", ()) if to_lm_word(tag) not in self._lm_words]
        # An HMM's states spell nothing that could be written down, and characters already spell every word.
        return build_word_loop(
            vocabulary + tags, any_word=self.units.topology.blank is not None and not self._has_character_lm
        )

    def _compile_automaton(self, automaton: Automaton) -> tuple[Graph, LabelTable]:
        tokens = automaton.tokens
        lm_word, lookahead_scores = np.full(len(tokens), -1, np.int32), np.zeros(len(tokens), np.float32)
        if self.lm:
            lm_word[:] = [self._find_lm_word(token) for token in tokens]
            lookahead_scores = np.where(lm_word >= 0, self.lm.unigram_log_probs[lm_word], 0)
        graph = compile_graph(automaton, [[], *map(self._spell_token, tokens[1:])], lookahead_scores, self._piece_tree)
        if len(graph.is_state) >= MAX_NODE_COUNT // 2:
            raise LimitError(f"the vocabulary needs over {MAX_NODE_COUNT // 2:,} search nodes; use fewer words")
        is_distinguishing = np.fromiter(map(_has_meaning, tokens), bool, len(tokens))
        return graph, LabelTable(lm_word, np.zeros(len(tokens), np.float32), is_distinguishing)

    def _spell_token(self, token: Token) -> Sequence[str]:
        if token == SPACE and self._has_character_lm:
            return [" " if " " in self.units.topology.pieces else ""]
        return self.units.spell(token)

    def _find_lm_word(self, token: Token) -> int:
        if isinstance(token, str):
            return self._lm_words.get(to_lm_word(token), self._lm_words.get("<unk>", -1))
        return -1 if token.kind in ("value", "filler", "type") else self._lm_words.get(to_lm_word(token), -1)

    def _build_config(self, distinguishes_spellings: bool) -> BeamSearchConfig:
        options = self.options
        boundary_penalty = np.inf if options.boundary_penalty is None else options.boundary_penalty
        marks_boundaries = self.units.topology.blank is not None and not self._has_character_lm
        return BeamSearchConfig(
            beam=float(options.beam),
            max_active=options.max_active,
            lm_weight=float(options.lm_weight),
            word_bonus=float(options.word_bonus),
            unknown_penalty=float(options.unknown_penalty),
            blank_penalty=float(options.blank_penalty),
            join_penalty=float(boundary_penalty) if marks_boundaries else 0.0,
            split_penalty=float(boundary_penalty) if marks_boundaries else np.inf,
            distinguishes_spellings=distinguishes_spellings,
            lm_start_state=int(self.lm.start_state) if self.lm else 0,
            lm_end_word=self._lm_words.get("</s>", -1),
        )

    def _build_path(self, events: np.ndarray, log_probs: np.ndarray, score: float) -> Path:
        penalised_blank = self._unit_table.blank if self.options.blank_penalty > 0 else -1
        path = build_path(events, log_probs, score, self.units, self._tokens, self._unit_table.flags, penalised_blank)
        return join_characters(path) if self._has_character_lm else path


def _has_meaning(token: Token) -> bool:
    return isinstance(token, SemanticTag) and token.kind != "filler"


def _repeat_with_wider_beam(state: DecoderState) -> DecoderState:
    config = state.space.config
    config = config._replace(beam=max(4 * config.beam, 60.0), max_active=max(8 * config.max_active, 1000))
    wider_state = DecoderState(state.space._replace(config=config), state.path_count, state.by_meaning)
    wider_state.advance(state.log_probs)
    return wider_state
