"""The training set as flat arrays: frames end to end, and each transcript as chains of untied states."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from entendre.acoustic.hmm.lexicon import Pronunciation
from entendre.acoustic.hmm.mixtures import Mixtures
from entendre.acoustic.hmm.plp import ENERGY
from entendre.acoustic.hmm.tree import BOUNDARY, PAUSES, RESERVED_PHONES, SILENCE, STEPS, Tree, triphones
from entendre.training.hmm.trellis import Chains


@dataclass(frozen=True)
class HmmUtterance:
    features: np.ndarray
    words: Sequence[Sequence[Pronunciation]]  # the ways to say each word
    speaker: str | None = None


class Corpus:
    """An untied state is `STEPS * index of its triphone + step`. An alignment gives one to each frame."""

    def __init__(self, utterances: Sequence[HmmUtterance]) -> None:
        """Every utterance needs at least as many frames as its shortest pronunciation has states."""
        heard = {phone for utterance in utterances for word in utterance.words for phones in word for phone in phones}
        self.phones = [*RESERVED_PHONES, *sorted(heard.difference(RESERVED_PHONES))]
        self._phone_ids = {phone: index for index, phone in enumerate(self.phones)}
        self._triphone_ids = {(BOUNDARY, pause, BOUNDARY): pause for pause in PAUSES}
        self._words = [[list(map(self._untied, word)) for word in utterance.words] for utterance in utterances]
        self._chains = [Chains.of(words, [STEPS * pause for pause in PAUSES]) for words in self._words]
        self.triphones = np.array(list(self._triphone_ids))

        self.features = np.concatenate([utterance.features for utterance in utterances])
        ends = np.cumsum([len(utterance.features) for utterance in utterances])
        self.clips = [slice(end - len(each.features), end) for each, end in zip(utterances, ends, strict=True)]
        by_speaker = defaultdict(list)
        for index, (utterance, clip) in enumerate(zip(utterances, self.clips, strict=True)):
            by_speaker[utterance.speaker or index].append(np.arange(clip.start, clip.stop))
        self.speakers = [np.concatenate(frames) for frames in by_speaker.values()]  # the frames of each

    def _untied(self, phones: Pronunciation) -> list[int]:
        known = self._triphone_ids
        ids = [known.setdefault(each, len(known)) for each in triphones([self._phone_ids[name] for name in phones])]
        return [STEPS * index + step for index in ids for step in range(STEPS)]

    def tie(self, tree: Tree) -> np.ndarray:
        """The tied state of each untied one."""
        return np.array([tree.state(each, step) for each in self._triphone_ids for step in range(STEPS)])

    def even_alignment(self) -> np.ndarray:
        """The flat start: quiet frames are silence, and the others are shared evenly along the transcript."""
        alignment = np.full(len(self.features), STEPS * SILENCE)
        for clip, words in zip(self.clips, self._words, strict=True):
            states = np.array([state for variants in words for state in variants[0]])
            energy = self.features[clip, ENERGY]
            loud = np.flatnonzero(energy >= np.percentile(energy, [5, 95]) @ [0.7, 0.3])
            if len(states):
                alignment[clip][loud] = states[np.arange(len(loud)) * len(states) // len(loud)]
        return alignment

    def align(
        self, features: np.ndarray, mixtures: Mixtures, tied: np.ndarray, stay: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """The Viterbi alignment, and the log likelihood of its average frame."""
        alignment, total = np.empty(len(features), int), 0.0
        for clip, chains in zip(self.clips, self._chains, strict=True):
            states = tied[chains.labels]
            needed, columns = np.unique(states, return_inverse=True)
            scores = mixtures.compute_log_probs(features[clip], needed)
            path = chains.best_path(scores, columns, stay[states])
            alignment[clip] = chains.labels[path]
            total += float(scores[np.arange(len(path)), columns[path]].sum())
        return alignment, total / len(features)
