"""The decoding graph: an automaton compiled to an acoustic model's units.

The words that leave each state become a prefix tree of symbols, rooted at that state. A unit is an arc between two
nodes whenever it spells the symbols between them, so every subword spelling is present and none is enumerated.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from entendre.automaton import ANY_WORD, ARC, Automaton

ANY_UNIT = -1


class Graph(NamedTuple):
    """Arcs by node: those of node n run from offsets[n] to offsets[n + 1]. Both kinds are arrays of ARC."""

    emitting_offsets: np.ndarray
    emitting_arcs: np.ndarray  # the label is a unit, or ANY_UNIT
    nonemitting_offsets: np.ndarray
    nonemitting_arcs: np.ndarray  # labelled as the automaton's arcs are; a word's label comes after its last unit
    is_state: np.ndarray  # (node_count,) true between words
    entries: np.ndarray  # (nonterminal_count,)


class PieceTree(NamedTuple):
    """The units' spellings, as a tree of symbols."""

    alphabet: np.ndarray  # the symbols' code points, sorted
    children: np.ndarray  # (node_count, symbol_count); 0 where there is none
    units: np.ndarray  # (node_count, 2): the unit that ends here inside a word, and at its start; or -1


def build_piece_tree(pieces: Sequence[str | None]) -> PieceTree:
    """A piece's leading space marks the start of a word, unless the space is all there is."""
    spellings = {unit: piece if piece == " " else piece.lstrip(" ") for unit, piece in enumerate(pieces) if piece}
    columns = {symbol: column for column, symbol in enumerate(sorted(set("".join(spellings.values()))))}
    prefixes = {"": 0}
    for spelling in spellings.values():
        for end in range(1, len(spelling) + 1):
            prefixes.setdefault(spelling[:end], len(prefixes))
    children = np.zeros((len(prefixes), len(columns)), np.int32)
    for prefix, node in list(prefixes.items())[1:]:
        children[prefixes[prefix[:-1]], columns[prefix[-1]]] = node
    units = np.full((len(prefixes), 2), -1, np.int32)
    for unit, spelling in spellings.items():
        units[prefixes[spelling], int(spelling != pieces[unit])] = unit
    return PieceTree(_encode_code_points("".join(columns)), children, units)


def compile_graph(
    automaton: Automaton, spellings: Sequence[Sequence[str]], lookahead_scores: np.ndarray, pieces: PieceTree
) -> Graph:
    """`spellings` and `lookahead_scores` are indexed by label; the latter approximate the n-gram model's scores.

    Language-model look-ahead: each tree pushes the best score below a node onto the arcs above it, and subtracts it at
    the word's end, so that unlikely words are pruned early and no path's total changes.
    """
    flat = [spelling for choices in spellings for spelling in choices]
    spelling_offsets = _compute_offsets(np.fromiter(map(len, spellings), np.int64, len(spellings)))
    symbol_offsets = _compute_offsets(np.fromiter(map(len, flat), np.int64, len(flat)))
    symbols = np.searchsorted(pieces.alphabet, _encode_code_points("".join(flat))).astype(np.int32)
    links, best_scores, nonemitting_arcs, wildcard_arcs = _build_prefix_trees(
        automaton.arcs,
        automaton.state_count,
        spelling_offsets,
        symbol_offsets,
        symbols,
        lookahead_scores.astype(np.float32),
    )
    node_count = len(best_scores)
    count = _build_emitting_arcs(links, best_scores, pieces.children, pieces.units, np.empty(0, ARC))
    emitting_arcs = np.empty(count + len(wildcard_arcs), ARC)
    _build_emitting_arcs(links, best_scores, pieces.children, pieces.units, emitting_arcs)
    emitting_arcs[count:] = wildcard_arcs
    entries = np.array(list(automaton.nonterminals.values()), np.int32)
    is_state = np.arange(node_count) < automaton.state_count
    emitting_offsets, emitting_arcs = _sort_by_source(emitting_arcs, node_count)
    nonemitting_offsets, nonemitting_arcs = _sort_by_source(nonemitting_arcs, node_count)
    return Graph(emitting_offsets, emitting_arcs, nonemitting_offsets, nonemitting_arcs, is_state, entries)


def replace_subgraphs(graph: Graph, indices: list[int], subgraph: Graph, first_label: int) -> Graph:
    """Replace the nonterminals at `indices` by `subgraph`, which has no calls. Its labels count from `first_label`."""
    node_count = len(graph.is_state)
    emitting_arcs, nonemitting_arcs = subgraph.emitting_arcs.copy(), subgraph.nonemitting_arcs.copy()
    emitting_arcs["target"] += node_count
    nonemitting_arcs["target"] += node_count
    nonemitting_arcs["label"][nonemitting_arcs["label"] > ANY_WORD] += first_label
    entries = graph.entries.copy()
    entries[indices] = node_count + subgraph.entries[0]
    return Graph(
        np.concatenate([graph.emitting_offsets[:-1], subgraph.emitting_offsets + len(graph.emitting_arcs)]),
        _concatenate_arcs(graph.emitting_arcs, emitting_arcs),
        np.concatenate([graph.nonemitting_offsets[:-1], subgraph.nonemitting_offsets + len(graph.nonemitting_arcs)]),
        _concatenate_arcs(graph.nonemitting_arcs, nonemitting_arcs),
        np.concatenate([graph.is_state, subgraph.is_state]),
        entries,
    )


def _concatenate_arcs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.concatenate([first.view(np.int32), second.view(np.int32)]).view(ARC)  # numpy copies records slowly


def _encode_code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _compute_offsets(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths)])


@njit(cache=True)
def _append_arc(arcs: np.ndarray, index: int, source: int, label: int, target: int, weight: float) -> int:
    arc = arcs[index]
    arc.source, arc.label, arc.target, arc.weight = source, label, target, weight
    return index + 1


_SYMBOL, _CHILD, _SIBLING = 0, 1, 2  # the columns of `links`


@njit(cache=True)
def _build_prefix_trees(
    arcs: np.ndarray,
    state_count: int,
    spelling_offsets: np.ndarray,
    symbol_offsets: np.ndarray,
    symbols: np.ndarray,
    lookahead_scores: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the trees, each node's best look-ahead score, the non-emitting arcs, and the ANY_UNIT arcs."""
    max_node_count, max_nonemitting_count = state_count, 0
    for arc in arcs:
        max_node_count, max_nonemitting_count = max_node_count + 1, max_nonemitting_count + 1
        if arc.label > ANY_WORD:
            first, last = spelling_offsets[arc.label], spelling_offsets[arc.label + 1]
            max_node_count += symbol_offsets[last] - symbol_offsets[first]
            max_nonemitting_count += last - first
    links = np.zeros((max_node_count, 3), np.int32)  # no tree has node 0 as a child, so 0 can mean none
    best_scores = np.zeros(max_node_count, np.float32)
    nonemitting_arcs, wildcard_arcs = np.empty(max_nonemitting_count, ARC), np.empty(2 * len(arcs), ARC)
    node_count, nonemitting_count, wildcard_count = state_count, 0, 0
    for arc in arcs:
        if arc.label < ANY_WORD:
            nonemitting_count = _append_arc(
                nonemitting_arcs, nonemitting_count, arc.source, arc.label, arc.target, arc.weight
            )
            continue
        lookahead_score = arc.weight + lookahead_scores[arc.label]
        if arc.label == ANY_WORD:
            wildcard_count = _append_arc(
                wildcard_arcs, wildcard_count, arc.source, ANY_UNIT, node_count, lookahead_score
            )
            wildcard_count = _append_arc(wildcard_arcs, wildcard_count, node_count, ANY_UNIT, node_count, 0.0)
            nonemitting_count = _append_arc(
                nonemitting_arcs, nonemitting_count, node_count, ANY_WORD, arc.target, arc.weight - lookahead_score
            )
            node_count += 1
            continue
        for spelling in range(spelling_offsets[arc.label], spelling_offsets[arc.label + 1]):
            node = arc.source
            for symbol in symbols[symbol_offsets[spelling] : symbol_offsets[spelling + 1]]:
                child = links[node, _CHILD]
                while child and links[child, _SYMBOL] != symbol:
                    child = links[child, _SIBLING]
                if not child:
                    child, node_count = node_count, node_count + 1
                    links[child, _SYMBOL], links[child, _SIBLING] = symbol, links[node, _CHILD]
                    links[node, _CHILD], best_scores[child] = child, lookahead_score
                best_scores[child] = max(best_scores[child], lookahead_score)
                node = child
            nonemitting_count = _append_arc(
                nonemitting_arcs, nonemitting_count, node, arc.label, arc.target, arc.weight
            )
    for arc in nonemitting_arcs[:nonemitting_count]:
        arc.weight -= best_scores[arc.source]
    return (
        links[:node_count],
        best_scores[:node_count],
        nonemitting_arcs[:nonemitting_count],
        wildcard_arcs[:wildcard_count],
    )


@njit(cache=True)
def _build_emitting_arcs(
    links: np.ndarray, best_scores: np.ndarray, children: np.ndarray, units: np.ndarray, out: np.ndarray
) -> int:
    """Walk each node's subtree and the piece tree together. Count the arcs, and write them to a non-empty `out`."""
    count = 0
    pending = np.empty((len(children) + 1, 2), np.int32)
    for source in range(len(links)):
        pending[0, 0], pending[0, 1], depth = source, 0, 1
        while depth:
            depth -= 1
            node, piece = links[pending[depth, 0], _CHILD], pending[depth, 1]
            while node:
                longer = children[piece, links[node, _SYMBOL]]
                if longer:
                    pending[depth, 0], pending[depth, 1], depth = node, longer, depth + 1
                    for column in range(2):
                        if units[longer, column] >= 0:
                            if len(out):
                                _append_arc(
                                    out,
                                    count,
                                    source,
                                    units[longer, column],
                                    node,
                                    best_scores[node] - best_scores[source],
                                )
                            count += 1
                node = links[node, _SIBLING]
    return count


@njit(cache=True)
def _sort_by_source(arcs: np.ndarray, node_count: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort."""
    first = np.zeros(node_count + 2, np.int32)
    for arc in arcs:
        first[arc.source + 2] += 1
    first = np.cumsum(first).astype(np.int32)
    ordered = np.empty_like(arcs)
    for arc in arcs:
        first[arc.source + 1] = _append_arc(
            ordered, first[arc.source + 1], arc.source, arc.label, arc.target, arc.weight
        )
    return first[:-1], ordered
