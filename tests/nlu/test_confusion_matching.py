import string
import unicodedata

import pytest

from entendre.acoustic.confusion import FRAME_S, ConfusionModel
from entendre.acoustic.ctc import CtcUnits
from entendre.automaton import MAIN, phrases
from entendre.nlu.calibration import load_default_calibration
from entendre.nlu.component import ComponentContext
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.grammar import GrammarRecognizer
from entendre.nlu.pipeline import NluPipeline
from entendre.nlu.values import ValueNormaliser
from entendre.nlu.verification import Verifier
from entendre.records import Word
from entendre.search.decoder import Decoder
from entendre.text.tags import SemanticTag

LETTERS = CtcUnits([None, *f" '{string.ascii_lowercase}", unicodedata.lookup("COMBINING ACUTE ACCENT")], 0)


@pytest.mark.parametrize(
    ("transcript", "expected"),
    [("minute heure", "minuteur"), ("fermez", "fermer"), ("allumette", None), ("merci", None)],
)
def test_a_transcript_is_matched_by_sound(transcript, expected):
    automaton = phrases(MAIN, [[word, SemanticTag("intent", word)] for word in ("minuteur", "fermer")])
    grammar = GrammarRecognizer.create(automaton, ComponentContext("fr", LETTERS, FRAME_S))
    pipeline = NluPipeline(
        (grammar,), grammar.get_schema(), ValueNormaliser(), Verifier("fr", load_default_calibration("transducer")), 0.5
    )
    words = [Word(word, index / 2, index / 2 + 0.4, 0.9) for index, word in enumerate(transcript.split())]
    output = EncoderOutput(ConfusionModel(LETTERS, "fr").compute_log_probs(words, 1.2), Decoder(LETTERS, FRAME_S))
    result = pipeline.interpret(output).result
    assert (result.intent, result.text) == (expected, expected or transcript)
