"""How much silence ends an utterance, given its words so far."""

from entendre.audio.segment import END_OF_SPEECH_S
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import Interpretation
from entendre.nlu.pipeline import NluPipeline
from entendre.search.lookahead import Lookahead, compute_lookahead
from entendre.text.locale import get_locale

# Seconds since voice detection last found speech. `benchmarks/stream.py` measures their effect.
FINAL_TIMEOUT_S = 0.128  # a command that nothing can follow
_EXTENSIBLE_TIMEOUT_S = 0.352  # a command that is also the beginning of a longer one
_UNFINISHED_TIMEOUT_S = 1.6
MAX_PREFIX_COST = 20.0  # nats below the unconstrained path; speech that costs more begins no sentence of the domain


def look_ahead(pipeline: NluPipeline, output: EncoderOutput) -> Lookahead:
    decoder = next(decoder for component in pipeline.components if (decoder := component.decoder))
    return compute_lookahead(decoder, output.log_probs)


def select_timeout(pipeline: NluPipeline, interpretation: Interpretation) -> float:
    result, hypothesis, output = interpretation.result, interpretation.hypothesis, interpretation.encoder_output
    if not pipeline.classifies_intent:
        return END_OF_SPEECH_S
    locale = get_locale(pipeline.normaliser.language)
    if output.transcript and output.transcript[-1].text in (*locale.fillers, *locale.conjunctions):
        return _UNFINISHED_TIMEOUT_S
    if hypothesis and not hypothesis.is_forced:  # no grammar says what may follow
        return END_OF_SPEECH_S
    lookahead = look_ahead(pipeline, output)
    if not lookahead.can_end:
        return _UNFINISHED_TIMEOUT_S if lookahead.prefix_cost < MAX_PREFIX_COST else END_OF_SPEECH_S
    if not (result.intent and hypothesis and hypothesis.path):
        return END_OF_SPEECH_S
    if not lookahead.can_continue:
        return FINAL_TIMEOUT_S
    return END_OF_SPEECH_S if hypothesis.path.oov_words else _EXTENSIBLE_TIMEOUT_S  # an open slot has any length
