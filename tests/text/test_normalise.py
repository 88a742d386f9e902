import unicodedata

import pytest

from entendre import InputError
from entendre.scoring.conventions import Conventions
from entendre.text.normalise import group_written_forms, normalise_text, plain_words, readings


@pytest.mark.parametrize(
    ("written", "language", "spoken"),
    [
        ("It’s 21st, at 50%!", "en", "it's twenty first at fifty percent"),
        ("In 1984 - or 2,500 'years' on", "en-GB", "in nineteen eighty four or two thousand five hundred years on"),
        ("-3.5°", "en", "minus three point five degrees"),
        ("Reste-t-il 3h et 10 minutes ?", "fr", "reste-t-il trois heures et dix minutes"),
        ("1.000 oder 10 000, 1.000,5", "de", "eintausend oder zehntausend eintausend komma fünf"),
        ("Platz 5 100 Prozent", "de", "platz fünf einhundert prozent"),
        ("Am 3. Mai um 15:30 Uhr", "de", "am dritten mai um fünfzehn uhr dreißig"),
        ("10 000 ou 2\u202f500 à 9,20 €", "fr", "dix mille ou deux mille cinq cents à neuf euros vingt"),
        ("1.500 y 1,5", "es", "mil quinientos y uno coma cinco"),
        ("1,500", "es-MX", "mil quinientos"),
        ("−8 –8 (-8) 10–12", "en", "minus eight minus eight minus eight ten twelve"),
        ("-.5 -$5", "en", "minus zero point five minus five dollars"),
        ("−8도", "ko", "마이너스 팔도"),
        ("-8 –8", "mdw", "−8 −8"),
        ("$43,000 or $1.05", "en", "forty three thousand dollars or one dollar five cents"),
        ("(415) 555-0123", "en", "four one five five five five zero one two three"),
        ("3:05, 3:00 or 3.30 p.m.", "en", "three oh five three o'clock or three thirty p m"),
        ("3/4/2001", "en", "march fourth two thousand one"),
        ("3/4/2001", "en-GB", "april third two thousand one"),
        ("IRMAK İncir Işık", "tr", "ırmak incir ışık"),
        ("nei5 hou2, okωrω má", "xyz", "nei5 hou2 okωrω má"),
    ],
)
def test_text_is_read_as_it_is_spoken(written, language, spoken):
    assert normalise_text(written, language) == spoken.split()
    assert normalise_text(unicodedata.normalize("NFD", written), language) == spoken.split()


def test_tone_letters_and_combining_marks_stay():
    assert plain_words("Ma˥˩, ɛ̀ɛ́.") == ["ma˥˩", "ɛ̀ɛ́"]


def test_a_code_has_several_readings():
    assert {("room", "one", "oh", "one"), ("room", "one", "hundred", "and", "one")} <= set(readings("room-101", "en"))


@pytest.mark.parametrize(
    ("written", "language", "reading"),
    [("-8", "en", "negative eight"), ("100", "de", "hundert"), ("1005", "de", "tausendfünf")],
)
def test_colloquial_readings_are_included(written, language, reading):
    assert tuple(reading.split()) in readings(written, language)


def test_scoring_follows_the_casing_and_digit_grouping_of_its_language():
    assert Conventions(language="tr").words("Irmak İncir") == ["ırmak", "incir"]
    assert Conventions(language="tr").value("Irmak İncir") == "ırmak incir"
    assert Conventions(language="de").value("1.000") == Conventions(language="de").value(1000.0) == "1000"
    assert Conventions().words("−8 -8 8") == ["−8", "−8", "8"]


def test_a_recognisers_words_are_grouped_into_written_forms():
    texts = [" pour", " 10", " 000", " €", " à", " 15", " h", " 30"]
    assert [texts[run] for run in group_written_forms(texts, "fr")] == [texts[:1], texts[1:4], texts[4:5], texts[5:]]


def test_a_malformed_language_code_is_refused():
    with pytest.raises(InputError, match="not a language code"):
        normalise_text("7", "en.")
