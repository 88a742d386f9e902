import pytest

from entendre.corpus import Row
from entendre.records import Result, Slot, Word
from entendre.scoring import Conventions, score
from entendre.text.readable import format_result, format_words


def format_text(text, language):
    return " ".join(word.text for word in format_words([Word(word) for word in text.split()], language))


def compute_word_error_rate(reference, hypothesis, language):
    scores = score([Row(id="a", text=reference)], [Row(id="a", text=hypothesis)], Conventions(language=language))
    return scores.get("word_error_rate")


TRANSCRIPTS = [
    ("en", "i live at five oh nine main street", "I live at 509 Main Street."),
    ("en", "the office is at three forty elm road", "The office is at 340 Elm Road."),
    ("en", "it costs forty two dollars and fifty cents", "It costs $42.50."),
    ("en", "nine point five euros", "€9.50."),
    ("en", "we raised two point five million dollars", "We raised $2.5 million."),
    ("en", "can we meet on friday at three thirty p m", "Can we meet on Friday at 3:30 PM?"),
    ("en", "call four one five double five five oh one two three", "Call 415-555-0123."),
    ("en", "born on may fourth nineteen eighty four", "Born on May 4, 1984."),
    ("en", "twelve thousand people and fifty percent of one room", "12,000 people and 50% of one room."),
    ("en", "one of a few hundred may come at six", "One of a few hundred may come at six."),
    ("en", "my name is ada king and i'm on the twenty first floor", "My name is Ada King and I'm on the 21st floor."),
    ("en", "Twenty, thirty or forty five? Pay $5.", "20, 30 or 45? Pay $5."),
    ("fr", "au moins dix mille euros à quinze heures trente", "Au moins 10 000 € à 15 h 30."),
    ("de", "am dritten mai um acht uhr fünfzehn neun euro zwanzig", "Am 3. Mai um 8:15 Uhr 9,20 €."),
    ("es", "cuánto son mil quinientos euros", "¿Cuánto son 1.500 €?"),
    ("ko", "오만 원 보내 줘", "50,000원 보내 줘."),
    ("tr", "iki yüz on kişi", "210 kişi."),
    ("tr", "iyi günler", "İyi günler."),
    ("mdw", "wa ámitúúngá obia", "Wa ámitúúngá obia."),
]


@pytest.mark.parametrize(("language", "spoken", "written"), TRANSCRIPTS)
def test_a_readable_transcript_scores_as_its_spoken_form(language, spoken, written):
    assert format_text(spoken, language).replace("\u00a0", " ") == written
    assert compute_word_error_rate(spoken, format_text(spoken, language), language) == 0


def test_the_recognisers_own_capitals_and_punctuation_are_kept():
    written = [Word(text) for text in ("Gut,", "der", "Zug", "kostet", "(zwölf", "Euro).")]
    same, other = (
        Result(words=tuple(map(Word, text.split()))) for text in ("gut der zug kostet zwölf euro", "der zug fährt")
    )
    assert format_result(same, "de", written).text == "Gut, der Zug kostet (12\u00a0€)."
    assert format_result(other, "de", written).text == "Der Zug fährt."


def test_merged_words_keep_their_times_and_a_pause_ends_a_sentence():
    timed = [("ask", 0, 1), ("lena", 1, 2), ("forty", 3, 4), ("two", 4, 5), ("dollars", 5, 6)]
    result = Result(words=tuple(Word(*fields) for fields in timed), slots=(Slot("contact", "Lena", "lena"),))
    formatted = format_result(result, "en")
    assert formatted.text == "Ask Lena. $42."
    assert (formatted.words[-1], formatted.slots) == (Word("$42.", 3, 6), result.slots)
    assert format_result(Result(), "en") == Result()


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("$100", "a hundred dollars"),
        ("108", "one oh eight"),
        ("108", "a hundred and eight"),
        ("279-421-7893", "two seven nine four twenty one seventy eight ninety three"),
        ("3:30 PM", "three thirty p m"),
        ("3:30 PM", "half past three in the afternoon"),
        ("108 and 2,500", "one zero eight and twenty five hundred"),
    ],
)
def test_any_correct_reading_scores_as_correct(written, spoken):
    for context in ("{}", "so {} it is", "well i think that it was {} or so they all say"):
        assert compute_word_error_rate(context.format(written), context.format(spoken), "en") == 0
        assert compute_word_error_rate(context.format(spoken), context.format(written), "en") == 0


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("$100", "a hundred"),
        ("108", "one eighty"),
        ("3:30 PM", "three thirty a m"),
        ("8", "eight o'clock"),
        ("-8", "8"),
    ],
)
def test_a_wrong_reading_is_an_error(written, spoken):
    assert compute_word_error_rate(f"it is {written} now", f"it is {spoken} now", "en") > 0
