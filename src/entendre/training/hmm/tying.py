"""Growing the tree that ties triphone states (Young, Odell and Woodland 1994), with questions found in the data."""

import heapq
from itertools import count

import numpy as np
from scipy.cluster.hierarchy import linkage

from entendre.acoustic.hmm.tree import BOUNDARY, CENTRE, LEFT, PAUSES, RIGHT, STEPS, Tree

_MIN_FRAMES = 60  # in a tied state
_MIN_GAIN = 150.0  # natural log likelihood; a split of frames that are all alike gains far less


def monophone_tree(phones: int) -> Tree:
    """A tree that asks nothing: one state for each pause, and one for each step of any other phone."""
    sizes = np.where(np.arange(phones) < len(PAUSES), 1, STEPS)
    roots = ~((sizes.cumsum() - sizes)[:, None] + np.minimum(np.arange(STEPS), sizes[:, None] - 1))
    steps = np.concatenate([np.arange(size) for size in sizes])
    no_questions = np.zeros(0, int), np.zeros((0, phones), bool), np.zeros((0, 2), int)
    return Tree(roots, *no_questions, np.arange(phones).repeat(sizes), steps)


def grow_tree(phones: int, triphones: np.ndarray, totals: np.ndarray, floor: np.ndarray, max_states: int) -> Tree:
    """Split whichever state gains most likelihood, until none gains enough or there are `max_states`.

    `totals` is (triphones, STEPS, ...): the sums of `powers` over the frames of each untied state.
    """
    start = monophone_tree(phones)
    questions = _questions(phones, triphones, totals, floor)
    answers = np.vstack([questions[:, triphones[:, side]] for side in (LEFT, RIGHT)])
    state_phones, state_steps = start.phones.tolist(), start.steps.tolist()
    roots, branches = start.roots.copy(), np.zeros((max_states, 2), int)
    asked: list[int] = []
    queue: list[tuple] = []
    tie_break = count()

    def consider(links: np.ndarray, index: int, members: np.ndarray) -> None:
        """Queue the best split of the leaf at `links[index]`, which holds the triphones `members`."""
        gain, question = _best_split(totals[members, state_steps[~links[index]]], answers[:, members], floor)
        if gain > _MIN_GAIN:
            heapq.heappush(queue, (-gain, next(tie_break), question, links, index, members))

    for phone in range(len(PAUSES), phones):
        for step in range(STEPS):
            consider(roots[phone], step, np.flatnonzero(triphones[:, CENTRE] == phone))
    while queue and len(state_phones) < max_states:
        _, _, question, links, index, members = heapq.heappop(queue)
        state, node = ~links[index], len(asked)
        links[index], branches[node] = node, (~state, ~len(state_phones))
        asked.append(question)
        state_phones.append(state_phones[state])
        state_steps.append(state_steps[state])
        for answer in (0, 1):
            consider(branches[node], answer, members[answers[question, members] == answer])
    on_right, sets = np.divmod(np.array(asked, int), len(questions))
    sides = np.where(on_right, RIGHT, LEFT)
    return Tree(roots, sides, questions[sets], branches[: len(asked)], np.array(state_phones), np.array(state_steps))


def _best_split(totals: np.ndarray, answers: np.ndarray, floor: np.ndarray) -> tuple[float, int]:
    whole = totals.sum(axis=0)
    yes = answers @ totals
    allowed = np.flatnonzero((yes[:, 0] >= _MIN_FRAMES) & (whole[0] - yes[:, 0] >= _MIN_FRAMES))
    if not len(allowed):
        return 0.0, 0
    likelihoods = _likelihood(yes[allowed], floor) + _likelihood(whole - yes[allowed], floor)
    return float(likelihoods.max() - _likelihood(whole, floor)), int(allowed[likelihoods.argmax()])


def _likelihood(totals: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """The log likelihood of frames under the one Gaussian that fits them, less a constant for each frame."""
    means, squares = np.split(totals[..., 1:] / totals[..., :1], 2, axis=-1)
    return -0.5 * totals[..., 0] * np.log(np.maximum(squares - means**2, floor)).sum(axis=-1)


def _questions(phones: int, triphones: np.ndarray, totals: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Sets of phones, (questions, phones): the word boundary, and every cluster of phones that start or end alike."""
    by_phone = np.zeros((phones, *totals.shape[1:]))
    np.add.at(by_phone, triphones[:, CENTRE], totals)
    heard = np.flatnonzero(by_phone[:, -1, 0] > 0)  # a pause has no last step
    alone = np.eye(phones, dtype=bool)
    sets = [alone[BOUNDARY], *alone[heard]]
    for step in range(STEPS if len(heard) > 1 else 0):
        means = by_phone[heard, step, 1 : 1 + len(floor)] / by_phone[heard, step, :1]
        clusters = list(alone[heard])
        for first, second, *_ in linkage(means / np.sqrt(floor), "ward").astype(int):
            clusters.append(clusters[first] | clusters[second])
        sets += clusters
    return np.unique(sets, axis=0)
