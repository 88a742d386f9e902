"""A closed domain on a sequence model whose distribution over transcripts is a table."""

import math

import numpy as np
import pytest

from entendre.acoustic.ctc import CtcUnits
from entendre.acoustic.sequence import Prefix, SequenceModel
from entendre.audio.segment import SpeechSegment
from entendre.automaton import MAIN, AutomatonBuilder, phrases
from entendre.nlu.hypothesis import Hypothesis
from entendre.nlu.sequence_output import SequenceOutput
from entendre.records import Word
from entendre.search.constrained import ConstrainedSearchOptions, find_sentences
from entendre.search.decoder import Decoder
from entendre.text.tags import SemanticTag

PIECES = [" stop", " Stop", " st", "op", " go", " Стоп", ".", " not", " l'", "eau"]
TOKEN_IDS = {piece.encode(): token for token, piece in enumerate(PIECES)}
LETTERS = CtcUnits([None, *" 'aeglnopstuстоп"], 0)


class TableModel(SequenceModel):
    """Also its own encoding and scorer. Transcripts have a bar between their pieces, and the first is the best."""

    short_command_calibration = -10.0, 1.0
    duration_s = 4.0

    def __init__(self, probabilities, speech_s=0.6):
        super().__init__(TOKEN_IDS, LETTERS, "en")
        self.table = {tuple(map(PIECES.index, text.split("|"))): own for text, own in probabilities.items()}
        self.words = [Word(next(iter(probabilities)).replace("|", ""), 0.2, 0.2 + speech_s, 0.9)]

    def encode(self, samples):
        return self

    def create_scorer(self, first, end):
        return self

    def start(self, tokens=()):
        next_probs = np.full(len(PIECES), 1e-30)
        for sequence, probability in self.table.items():
            if sequence[: len(tokens)] == tokens and len(sequence) > len(tokens):
                next_probs[sequence[len(tokens)]] += probability
        return Prefix(np.log(next_probs), math.log(self.table.get(tokens, 1e-30)), tokens)

    def extend(self, prefixes, tokens):
        return [self.start((*prefix.state, token)) for prefix, token in zip(prefixes, tokens, strict=True)]


def search(model, decoder):
    options = ConstrainedSearchOptions(beam_size=8, beam=20.0, min_log_prob=-30.0)
    found = find_sentences(model, TOKEN_IDS, decoder.create_word_acceptor(), options)
    return {" ".join(words): round(math.exp(log_prob), 6) for words, log_prob in found}


def test_a_sentence_sums_over_tokenisations_case_and_punctuation():
    model = TableModel({" Стоп": 0.4, " stop": 0.1, " Stop|.": 0.2, " st|op": 0.05, " go": 0.15, " l'|eau": 0.1})
    decoder = Decoder(LETTERS, 0.02, phrases(MAIN, [["go"], ["stop"], ["l'", "eau"]]))
    assert list(search(model, decoder).items()) == [("stop", 0.35), ("go", 0.15), ("l' eau", 0.1)]


def test_the_search_follows_calls_replaced_lists_and_forbidden_intents():
    builder = AutomatonBuilder()
    builder.finish(builder.arc(builder.call(builder.entry(MAIN), "verb"), SemanticTag("intent", "one")))
    builder.finish(builder.chain(builder.entry(MAIN), ["not", "go", SemanticTag("intent", "two")]))
    builder.finish(builder.arc(builder.entry("verb"), "stop"))
    decoder = Decoder(LETTERS, 0.02, builder.build())
    model = TableModel({" stop": 0.5, " go": 0.3, " not| go": 0.2})
    assert search(model, decoder) == {"stop": 0.5, "not go": 0.2}
    assert search(model, decoder.with_nonterminal(["verb"], phrases("verb", [["go"]]))) == {"go": 0.3, "not go": 0.2}
    assert search(model, decoder.with_bonuses(lambda tag: -np.inf if tag.name == "one" else 0)) == {"not go": 0.2}


@pytest.mark.parametrize(
    ("probabilities", "speech_s", "expected"),
    [
        ({" Стоп": 0.9, " Stop": 1e-3, " go": 1e-7}, 0.6, ["stop"]),
        ({" Стоп": 0.9, " Stop": 1e-7}, 0.6, []),
        ({" Стоп": 0.9, " Stop": 1e-3}, 3.0, []),
        ({" not| Стоп": 0.9, " Stop": 1e-3}, 0.6, []),
        ({" stop| l'|eau": 0.9, " Stop": 1e-3}, 0.6, []),
    ],
    ids=["drift", "improbable", "long", "negated", "extra word"],
)
def test_only_a_short_drifted_transcript_is_rescored(probabilities, speech_s, expected):
    model = TableModel(probabilities, speech_s)
    sentences = [[word, SemanticTag("intent", word)] for word in ("go", "stop")]
    output = SequenceOutput.encode(model, Decoder(model.units, model.frame_s), SpeechSegment(0.0, np.ones(1)))
    rescored = output.rescore_short_command(Decoder(model.units, model.frame_s, phrases(MAIN, sentences)), [])
    assert [own.intent for own in rescored[:1] if own.decoder_probability > 0.5] == expected


def test_a_match_that_the_decoder_finds_impossible_gets_probability_zero():
    model = TableModel({" Стоп": 1.0})
    output = SequenceOutput.encode(model, Decoder(model.units, model.frame_s), SpeechSegment(0.0, np.ones(1)))
    grammar = Decoder(model.units, model.frame_s, phrases(MAIN, [["go"]]))
    (rescored,) = output.rescore_short_command(grammar, [Hypothesis((Word("go"),), is_forced=True)])
    assert rescored.decoder_probability == 0


def test_a_span_of_the_transcript_selects_the_written_words_even_in_fast_speech():
    model = TableModel({" go": 1.0})
    words = [Word(text, index / 20, (index + 1) / 20) for index, text in enumerate([" Stop,", " go", " not", " 1."])]
    transcript = Decoder(model.units, model.frame_s).decode(model.synthesise_log_probs(words, 0.2)).words
    ranges = [model.find_word_range(words, word.start, word.end) for word in transcript]
    assert ranges == [(0, 1), (1, 2), (2, 3), None]
