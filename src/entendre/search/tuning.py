"""Choosing the search's weights on development data."""

from collections.abc import Callable, Sequence

import numpy as np

from entendre.records import Result
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions

_ROUND_COUNT = 3
_MAX_STEP_COUNT = 6


def tune(
    decoder: Decoder,
    log_probs: Sequence[np.ndarray],
    error: Callable[[list[Result]], float],
    decode: Callable[[Decoder, np.ndarray], Result] = Decoder.decode,
) -> SearchOptions:
    """Lower `error` of the results for `log_probs`, one weight at a time, with steps that halve at each round."""
    steps = {"lm_weight": max(decoder.options.lm_weight / 2, 0.1)}
    steps["word_bonus"] = 4 * steps["lm_weight"]
    if decoder.units.topology.blank is not None:
        steps["blank_penalty"] = 0.6
        if decoder.lm and not decoder.lm.characters:
            steps["unknown_penalty"] = 0.6
    errors: dict[SearchOptions, float] = {}

    def measure_error(options: SearchOptions) -> float:
        if options not in errors:
            trial = decoder.with_options(**options.model_dump())
            errors[options] = error([decode(trial, matrix) for matrix in log_probs])
        return errors[options]

    best = decoder.options
    for halvings in range(_ROUND_COUNT):
        for name, step in steps.items():
            for direction in (1, -1):
                for _ in range(_MAX_STEP_COUNT):
                    trial = _step_option(best, name, direction * step / 2**halvings)
                    if measure_error(trial) >= measure_error(best):
                        break
                    best = trial
    return best


def _step_option(options: SearchOptions, name: str, step: float) -> SearchOptions:
    changes = {name: getattr(options, name) + step}
    if name == "lm_weight":
        # The bonus offsets what the model charges for a word, so it keeps its proportion; or no step would pay alone.
        changes[name] = max(changes[name], 0.0)
        if options.lm_weight and changes[name]:
            changes["word_bonus"] = options.word_bonus * changes[name] / options.lm_weight
    return options.model_copy(update={key: round(value, 4) for key, value in changes.items()})
