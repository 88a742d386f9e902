"""Commands that are spoken over background talk. Only words that are quieter than a command may be cut from it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

from entendre.audio.foreground import ForegroundSpeech
from entendre.model.endpointing import MAX_PREFIX_COST, look_ahead
from entendre.model.live_state import LiveState
from entendre.model.result_history import covers
from entendre.nlu.encoder_output import EncoderOutput
from entendre.records import Result
from entendre.text.locale import get_locale

_MAX_SOFT_WORD_COUNT = 3  # at either end of a command, words that may be as quiet as the background
_MIN_LOUD_SHARE = 0.4  # of a word's frames
_MAX_CUT_S = 0.25  # of loud audio outside the words; word times are no more exact
_MAX_SILENT_MARGIN_S = 0.25
_MAX_EXCESS_S = 2.0  # a segment's result that is this much longer than the command includes background talk
_SAME_START_S = 0.5


class ForegroundCommands:
    def __init__(self, state: LiveState) -> None:
        decoder = replace(state.decoder, has_second_pass=False)  # spectral subtraction does not remove talk
        self._previous_state = self._state = replace(state, decoder=decoder)
        self._start_s = -1.0
        self._commands: deque[Result] = deque(maxlen=16)

    def decode(self, speech: ForegroundSpeech) -> LiveState:
        """The state's results are the commands in `speech`, or a rejection that revises an earlier command."""
        if speech.start > self._start_s + _SAME_START_S:  # else this is a later look at the same speech
            self._previous_state, self._start_s = self._state, speech.start
        self._state = replace(self._previous_state, results=(), wake_words=())
        for output, is_loud_only in _list_candidates(speech, self._state):
            if not (is_loud_only or _may_be_command(self._state, output)):
                continue
            segment = speech.window.crop(output.start_s, output.start_s + output.duration_s)
            state = self._previous_state.decode(segment, output)
            if is_loud_only or _is_closed_command(state):
                self._state = state
                break
        results = [result for result in self._state.results if result.intent or self._find_covered(result)]
        self._commands.extend(result for result in results if result.intent)
        return replace(self._state, results=tuple(results))

    def is_superfluous(self, result: Result) -> bool:
        """Whether a whole segment's result is only a command that has been found, mixed with background talk."""
        return any(
            not result.intent or _get_duration(result) > _get_duration(command) + _MAX_EXCESS_S
            for command in self._find_covered(result)
        )

    def _find_covered(self, result: Result) -> list[Result]:
        return [command for command in self._commands if covers(result, command)]


def _list_candidates(speech: ForegroundSpeech, state: LiveState) -> Iterator[tuple[EncoderOutput, bool]]:
    """The loud words with ever fewer of their quiet neighbours, and whether none is left."""
    output = state.decoder.frontend.encode(speech.window)
    words = output.transcript
    spans = [(word.start or 0.0, word.end or 0.0) for word in words]
    offset_s = output.start_s
    shares = [speech.get_loud_share(offset_s + start_s, offset_s + end_s) for start_s, end_s in spans]
    loud = [index for index, share in enumerate(shares) if share >= _MIN_LOUD_SHARE]
    if not loud:
        return
    cuts_s = [0.0, *((left[1] + right[0]) / 2 for left, right in pairwise(spans)), output.duration_s]
    negations = get_locale(state.decoder.pipeline.normaliser.language).negations
    firsts = range(max(loud[0] - _MAX_SOFT_WORD_COUNT, 0), loud[0] + 1)
    lasts = range(loud[-1], min(loud[-1] + _MAX_SOFT_WORD_COUNT + 1, len(words)))
    for first, last in sorted(product(firsts, lasts), key=lambda pair: pair[0] - pair[1]):
        if any(word.text in negations for word in words[max(first - 2, 0) : first]):
            continue  # it may be the speaker's own
        start_s = max(cuts_s[first], spans[first][0] - _MAX_SILENT_MARGIN_S)
        end_s = min(cuts_s[last + 1], spans[last][1] + _MAX_SILENT_MARGIN_S)
        if offset_s + start_s < speech.start + _MAX_CUT_S and offset_s + end_s > speech.end - _MAX_CUT_S:
            yield output.select(start_s, end_s), (first, last) == (loud[0], loud[-1])


def _may_be_command(state: LiveState, output: EncoderOutput) -> bool:
    """One search, which spares most candidates the whole pipeline. It does not know the wake word."""
    lookahead = look_ahead(state.decoder.pipeline, output)
    return state.spotter is not None or (lookahead.can_end and lookahead.prefix_cost < MAX_PREFIX_COST)


def _is_closed_command(state: LiveState) -> bool:
    """An open slot, or a model without a grammar, would accept the background's words too."""
    hypothesis = state.session.previous and state.session.previous.hypothesis
    is_closed = hypothesis and hypothesis.is_forced and hypothesis.path and not hypothesis.path.oov_words
    return bool(is_closed and state.results and all(result.intent for result in state.results))


def _get_duration(result: Result) -> float:
    return (result.end or 0.0) - (result.start or 0.0)
