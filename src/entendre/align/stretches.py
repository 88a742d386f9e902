"""From matched words to stretches that are fit for training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from entendre.align.anchors import longest_rising_chain
from entendre.align.matching import WordAlignment
from entendre.align.script import WrittenWord

MAX_STRETCH_S = 30.0
_PAUSE_S, _LONGEST_PAUSE_S = 0.25, 2.0
_SHORTEST_FRAGMENT = 3  # words; fewer, out of the middle of a sentence, match by chance


@dataclass(frozen=True)
class AlignedSegment:
    """Consecutive words of one sentence, with no other speech among them."""

    sounds: Sequence[WordAlignment]

    @property
    def start(self) -> float:
        return self.sounds[0].cut_before

    @property
    def end(self) -> float:
        return self.sounds[-1].cut_after

    @property
    def indices(self) -> list[int]:
        return [sound.index for sound in self.sounds if sound.index is not None]

    @property
    def confidence(self) -> float:
        return sum(sound.confidence for sound in self.sounds) / len(self.sounds)


def find_stretches(sounds: Sequence[WordAlignment], script: Sequence[WrittenWord]) -> list[AlignedSegment]:
    runs = list(_runs(sounds, script))
    matched = {sound for run in runs for sound in run.sounds}
    glued = {  # to speech that matches nothing
        sound
        for pair in pairwise(sounds)
        if pair[1].start - pair[0].end < _PAUSE_S and not matched.issuperset(pair)
        for sound in pair
    }
    runs = [_trimmed(run, glued, script) for run in runs]
    return [stretch for run in runs if _is_evidence(run, script) for stretch in _within_limit(run)]


def _runs(sounds: Sequence[WordAlignment], script: Sequence[WrittenWord]) -> Iterator[AlignedSegment]:
    """Words out of the text's order are left out, so a phrase that is said twice is matched once."""
    matched = [(position, sound.index) for position, sound in enumerate(sounds) if sound.index is not None]
    run: list[WordAlignment] = []
    following = None
    for position, index in map(matched.__getitem__, longest_rising_chain([index for _, index in matched])):
        sound = sounds[position]
        if run and ((position, index) != following or sound.start - run[-1].end > _LONGEST_PAUSE_S):
            yield AlignedSegment(run)
            run = []
        run.append(sound)
        following = None if script[index].ends_sentence else (position + 1, index + 1)
    if run:
        yield AlignedSegment(run)


def _trimmed(run: AlignedSegment, glued: set[WordAlignment], script: Sequence[WrittenWord]) -> AlignedSegment:
    """Without a word or two at either end that are part of other speech: a pause parts them from the rest.

    Where the text marks a sentence's edge, they belong to that sentence all the same.
    """
    sounds = run.sounds
    pauses = [at for at in range(1, len(sounds)) if sounds[at].start - sounds[at - 1].end >= _PAUSE_S]
    first, stop = 0, len(sounds)
    if pauses and pauses[0] < _SHORTEST_FRAGMENT and sounds[0] in glued and not _starts_sentence(run, script):
        first = pauses[0]
    ends_sentence = script[run.indices[-1]].ends_sentence
    if pauses and stop - pauses[-1] < _SHORTEST_FRAGMENT and sounds[-1] in glued and not ends_sentence:
        stop = pauses[-1]
    return AlignedSegment(sounds[first:stop] or sounds)


def _starts_sentence(run: AlignedSegment, script: Sequence[WrittenWord]) -> bool:
    return run.indices[0] == 0 or script[run.indices[0] - 1].ends_sentence


def _is_evidence(run: AlignedSegment, script: Sequence[WrittenWord]) -> bool:
    whole_sentence = _starts_sentence(run, script) and script[run.indices[-1]].ends_sentence
    checked = sum(sound.confidence > 0 for sound in run.sounds)
    return 2 * checked > len(run.sounds) and (whole_sentence or checked >= _SHORTEST_FRAGMENT)


def _within_limit(run: AlignedSegment) -> Iterator[AlignedSegment]:
    """Cut a long run at its longest pauses."""
    sounds = run.sounds
    first = 0
    while first < len(sounds):
        stop = first
        while stop < len(sounds) and sounds[stop].cut_after - sounds[first].cut_before < MAX_STRETCH_S - 0.001:
            stop += 1
        if first < stop < len(sounds):
            stop = max(range(stop, (first + stop) // 2, -1), key=lambda at: sounds[at].start - sounds[at - 1].end)
        if stop > first:
            yield AlignedSegment(sounds[first:stop])
        first = max(stop, first + 1)
