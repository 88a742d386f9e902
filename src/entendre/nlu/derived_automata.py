"""Automata that reuse a domain's nonterminals under another top level."""

import numpy as np

from entendre.automaton import ARC, CALL, EPSILON, FILLERS, MAIN, RETURN, Automaton
from entendre.text.tags import CLOSE, SemanticTag

_NEXT_COMMAND_WEIGHT = -4.0  # so that one long command beats two short ones


def allow_repetition(automaton: Automaton, conjunctions: tuple[str, ...]) -> Automaton:
    """An automaton for one or more commands, with or without a conjunction between them."""
    tokens, entry, junction = list(automaton.tokens), automaton.nonterminals[MAIN], automaton.state_count
    final_states = automaton.arcs["target"][np.isin(automaton.arcs["label"], _find_labels(automaton, "intent"))]
    arcs = [(state, EPSILON, junction, _NEXT_COMMAND_WEIGHT) for state in final_states.tolist()]
    arcs.append((junction, EPSILON, entry, 0.0))
    state_count = junction + 1
    for phrase in conjunctions:
        state = junction
        for word in phrase.split():
            arcs.append((state, len(tokens), state_count, 0.0))
            tokens.append(word)
            state, state_count = state_count, state_count + 1
        arcs.append((state, EPSILON, entry, 0.0))
    return Automaton(tokens, automaton.nonterminals, np.concatenate([automaton.arcs, np.array(arcs, ARC)]), state_count)


def extract_slot_automaton(automaton: Automaton) -> Automaton:
    """An automaton for one slot on its own. Its tag is named by the slot's label in `automaton`."""
    tokens, old_arcs = [*automaton.tokens, CLOSE], automaton.arcs
    entry, value_end, final = range(automaton.state_count, automaton.state_count + 3)
    arcs = [(value_end, len(tokens) - 1, final, 0.0), (final, RETURN, final, 0.0)]
    filler_label = CALL - list(automaton.nonterminals).index(FILLERS)
    arcs += [(state, filler_label, state, 0.0) for state in (entry, final)]
    state_count = final + 1
    for label in _find_labels(automaton, "open"):
        following = old_arcs["label"][np.isin(old_arcs["source"], old_arcs["target"][old_arcs["label"] == label])]
        arcs.append((entry, len(tokens), state_count, 0.0))
        arcs += [(state_count, call, value_end, 0.0) for call in np.unique(following[following <= CALL]).tolist()]
        tokens.append(SemanticTag("open", str(label)))
        state_count += 1
    nonterminals = automaton.nonterminals | {MAIN: entry}
    return Automaton(tokens, nonterminals, np.concatenate([old_arcs, np.array(arcs, ARC)]), state_count)


def _find_labels(automaton: Automaton, kind: str) -> list[int]:
    return [
        label for label, token in enumerate(automaton.tokens) if isinstance(token, SemanticTag) and token.kind == kind
    ]
