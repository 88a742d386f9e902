"""Finding a wake word, given as text, in an encoder output."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from entendre.automaton import MAIN, AutomatonBuilder
from entendre.errors import InputError
from entendre.model.acoustic_frontend import AcousticFrontend
from entendre.nlu.encoder_output import EncoderOutput
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions
from entendre.text.normalise import normalise_text
from entendre.text.sound_key import compute_sound_key
from entendre.text.tags import CLOSE, SemanticTag

MAX_COST_PER_LETTER = 0.6  # nats; `benchmarks/wake_word.py` shows the errors at each value
_MAX_LETTER_COUNT = 12  # a longer phrase gets no more tolerance, or a whole word of it could be missing
_MIN_SYLLABLE_COUNT, _MIN_SIMILARITY = 3, 0.8  # for a match by sound alone
_VOWELS = re.compile("[aeiou]+")
_VOWEL_SYMBOLS = str.maketrans("AEIOR", "aeioa")  # a sound key has capitals for long vowels, and R for "er"
_WEAK_CONSONANTS = re.compile("[hw]|(?<=[aeiou])r(?![aeiou])")
_OPEN = SemanticTag("open", "wake_word")


class WakeWordSpotter:
    """A keyword-filler search. A detection's cost is its path's score below that of the unconstrained path."""

    def __init__(
        self, phrase: str, frontend: AcousticFrontend, language: str, max_cost_per_letter: float = MAX_COST_PER_LETTER
    ) -> None:
        words = normalise_text(phrase, language)
        if not frontend.output_class.transcribes_words:
            raise InputError("wake_word requires a neural acoustic model; an HMM has no unconstrained transcript")
        if not words or not all(map(frontend.model.units.spell, words)):
            raise InputError(f"wake_word={phrase!r} must be words in letters that the model can write")
        self._words, self._language = words, language
        builder = AutomatonBuilder()
        before = builder.entry(MAIN)
        after = builder.chain(before, [_OPEN, *words, CLOSE])
        builder.arc(before, "", before)
        builder.arc(after, "", after)
        builder.finish(after)
        self._max_cost = max_cost_per_letter * min(len("".join(words)), _MAX_LETTER_COUNT)
        options = SearchOptions(beam=self._max_cost + 1, max_active=100, unknown_penalty=0, boundary_penalty=1.5)
        self._decoder = Decoder(frontend.model.units, frontend.model.frame_s, builder.build(), None, options)

    def find_spans(self, output: EncoderOutput) -> list[tuple[float, float]]:
        """The start and end of each occurrence, in seconds from the first frame of `output`."""
        if (spans := self._search_spans(output)) or not (word_count := self._match_start(output)):
            return spans
        first, last = output.transcript[0], output.transcript[word_count - 1]
        return [(first.start or 0.0, last.end or 0.0)]

    def _match_start(self, output: EncoderOutput) -> int:
        """How many words at the start of the utterance sound like the wake word, or 0.

        A recogniser that does not expect the phrase can be certain of another spelling: "hey barrister".
        """
        texts = [word.text for word in output.transcript[: len(self._words) + 1]]
        counts = range(len(self._words), len(texts) + 1)
        return next((count for count in counts if sounds_alike(texts[:count], self._words, self._language)), 0)

    def _search_spans(self, output: EncoderOutput) -> list[tuple[float, float]]:
        paths = self._decoder.find_paths(output.log_probs)
        if not paths or output.log_probs.max(axis=1).sum() - paths[0].acoustic_score > self._max_cost:
            return []
        tokens = paths[0].tokens
        frames = [span for span in paths[0].spans[tokens.index(_OPEN) : tokens.index(CLOSE)] if span]
        start_s, end_s = frames[0][0] * output.frame_s, frames[-1][1] * output.frame_s
        later_spans = self._search_spans(output.select(end_s, None))
        return [
            *self._search_spans(output.select(0.0, start_s)),
            (start_s, end_s),
            *((end_s + first, end_s + last) for first, last in later_spans),
        ]


def sounds_alike(words: Sequence[str], expected_words: Sequence[str], language: str) -> bool:
    """Whether two phrases have the same consonants and syllable count, and nearly the same spelling by sound."""
    keys = [
        _WEAK_CONSONANTS.sub("", " ".join(compute_sound_key(word, language) for word in own).translate(_VOWEL_SYMBOLS))
        for own in (words, expected_words)
    ]
    syllable_counts = {len(_VOWELS.findall(key)) for key in keys}
    keys = [key.replace(" ", "") for key in keys]
    return (
        len(syllable_counts) == 1
        and min(syllable_counts) >= _MIN_SYLLABLE_COUNT
        and len({_VOWELS.sub("", key) for key in keys}) == 1
        and Indel.normalized_similarity(*keys) >= _MIN_SIMILARITY
    )
