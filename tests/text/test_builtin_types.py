# ruff: noqa: E501
import random
from datetime import datetime

import pytest

from entendre import InputError
from entendre.text.builtin_types import TypeSpec, find_values, parse_value
from entendre.text.numbers import number_readings

WEDNESDAY = datetime(2027, 3, 10, 9)


def make_money(amount, currency):
    return {"amount": amount, "currency": currency}


EXPECTED_VALUES = {
    ("en", "number"): {
        "twelve hundred": 1200, "minus two and a half": -2.5, "negative eight": -8, "−8": -8, "a hundred and six": 106,
        "one hundred twenty thousand and five": 120_005, "point five": 0.5, "three point one four": 3.14,
        "two point five million": 2_500_000, "half a million": 500_000, "1,234.5": 1234.5, "1984": 1984,
        "7654321": 7_654_321, "forty uh two": 42, "two dozen": 24, "2 1/2": 2.5, "six seven": None, "hello": None, "": None,
    },
    ("en", "ordinal"): {"thirty second": 32, "the 101st": 101, "one hundred and twelfth": 112, "thirty two": None},
    ("en", "digits"): {
        "oh four double one": "0411", "three forty": "340", "4155550123": "4155550123", "20 1": "201",
        "(415) 555-0123": "4155550123", "twenty one triple nine": "21999", "two o five": "205", "12A": None,
    },
    ("en", "digits", 4): {"nineteen eighty four": "1984", "twelve hundred": "1200", "eight hundred": None},
    ("en", "digits", 10): {"eight hundred five five five one two one two": "8005551212", "one two three": None},
    ("en", "alphanumeric"): {
        "alpha c nine": "AC9", "AC9": "AC9", "ac nine": "AC9", "eight y": "8Y", "b a twenty four": "BA24",
        "double u double x oh": "WXX0", "ten-1": "TEN1", "QWERTY": "QWERTY", "cancelled": None, "b as in boy seven": "B7",
    },
    ("en", "time"): {
        "quarter past three in the afternoon": "15:15", "quarter to eight": "07:45", "ten to one": "12:50",
        "3:30 PM": "15:30", "3pm": "15:00", "12:05 a.m.": "00:05", "twelve fifteen p m": "12:15", "at six": "06:00",
        "eight o'clock a m": "08:00", "noon": "12:00", "five to midnight": "23:55", "two at night": "02:00",
        "quarter to twelve in the morning": "11:45", "23:59": "23:59", "0:30": "00:30", "half past nine pm": "21:30",
        "twenty five o'clock": None, "fifteen am": None, "3:75": None, "24:30": None,
    },
    ("en", "date"): {
        "tomorrow": "2027-03-11", "on Monday": "2027-03-15", "May the fourth": "2027-05-04", "wednesday": "2027-03-17",
        "this wednesday": "2027-03-10", "last friday": "2027-03-05", "friday next week": "2027-03-19",
        "March 10th": "2027-03-10", "the first of march": "2028-03-01", "february twenty ninth": "2028-02-29",
        "the fifth": "2027-04-05", "in two weeks": "2027-03-24", "three days ago": "2027-03-07",
        "July 4, 1976": "1976-07-04", "2027-12-01": "2027-12-01", "Friday, March 12": "2027-03-12",
        "February 30": None, "april thirty first": None, "monday march twelfth": None,
    },
    ("en", "duration"): {
        "two and a half minutes": 150, "an hour and a half": 5400, "half an hour": 1800, "1.5 hours": 5400,
        "three quarters of an hour": 2700, "one hour twenty minutes and five seconds": 4805, "one hour thirty": 5400,
        "five minutes ten minutes": None,
    },
    ("en", "money"): {
        "nine euros twenty": make_money(9.2, "EUR"), "$42.50": make_money(42.5, "USD"), "£0.99": make_money(0.99, "GBP"),
        "a dollar and five cents": make_money(1.05, "USD"), "$1.5 million": make_money(1_500_000, "USD"),
        "-€3": make_money(-3, "EUR"), "€0.20": make_money(0.2, "EUR"), "fifty": None,
    },
    ("fr", "number"): {"quatre-vingt-dix-sept": 97, "10 000": 10_000, "moins trois virgule vingt-cinq": -3.25},
    ("fr", "digits", 10): {"zéro quatre vingt soixante douze dix dix": "0420721010", "06 60 12 00 01": "0660120001"},
    ("fr", "time"): {
        "huit heures moins le quart du soir": "19:45", "à 15h05": "15:05", "midi et demi": "12:30",
        "minuit moins dix": "23:50", "vingt-cinq heures": None,
    },
    ("fr", "date"): {"le 1er mai": "2027-05-01", "lundi prochain": "2027-03-15", "après-demain": "2027-03-12",
                     "04/05/2027": "2027-05-04", "le trente février": None},
    ("fr", "duration"): {"une heure et demie": 5400, "un quart d'heure": 900, "une demi-heure": 1800, "2h30": 9000},
    ("fr", "money"): {"9,20 €": make_money(9.2, "EUR"), "deux millions d'euros": make_money(2_000_000, "EUR")},
    ("de", "number"): {"hundert": 100, "hundertundeins": 101, "1.000": 1000, "zweieinhalb": 2.5, "tausend": 1000},
    ("de", "ordinal"): {"zweiunddreißigsten": 32, "3.": 3},
    ("de", "time"): {"halb acht": "07:30", "fünf vor halb drei nachmittags": "14:25", "um 15:30 Uhr": "15:30"},
    ("de", "date"): {"am 4. Mai": "2027-05-04", "am 4.5.": "2027-05-04", "übermorgen": "2027-03-12", "11.03.2027": "2027-03-11"},
    ("de", "duration"): {"anderthalb Stunden": 5400, "eine Viertelstunde": 900, "eine Dreiviertelstunde": 2700, "zweieinhalb Minuten": 150},
    ("de", "money"): {"neun Euro zwanzig": make_money(9.2, "EUR"), "1.200,50 €": make_money(1200.5, "EUR")},
    ("es", "number"): {"1.500": 1500, "menos dos y medio": -2.5, "doscientas treinta y una": 231, "dos punto cinco": 2.5},
    ("es", "time"): {"a las tres y cuarto de la tarde": "15:15", "la una menos diez": "12:50", "20:05": "20:05"},
    ("es", "date"): {"el cuatro de mayo": "2027-05-04", "pasado mañana": "2027-03-12", "el próximo lunes": "2027-03-15"},
    ("es", "duration"): {"media hora": 1800, "hora y media": 5400, "dos minutos y medio": 150},
    ("es", "money"): {"nueve euros con veinte": make_money(9.2, "EUR"), "cien pesos": make_money(100, "MXN")},
    ("ko", "number"): {"천이백": 1200, "삼만 오천": 35_000, "영하 팔": -8, "스물다섯": 25, "2.5": 2.5},
    ("ko", "ordinal"): {"세 번째": 3, "첫째": 1},
    ("ko", "digits"): {"공일공 일이삼사": "0101234", "010-1234-5678": "01012345678"},
    ("ko", "time"): {"오후 세 시 반": "15:30", "오전 7시 5분에": "07:05", "15:15": "15:15", "25시": None},
    ("ko", "date"): {"내일": "2027-03-11", "5월 4일": "2027-05-04", "다음 주 월요일": "2027-03-15", "2월 30일": None,
                     "10월 10일": "2027-10-10", "11월 21일": "2027-11-21"},
    ("ko", "duration"): {"한 시간 반": 5400, "2분 30초": 150, "이틀": 172_800},
    ("ko", "money"): {"오만 원": make_money(50_000, "KRW"), "₩1,500": make_money(1500, "KRW")},
    ("pl", "ordinal"): {"dwudziestego trzeciego": 23, "dwunasty": 12},
    ("uk", "ordinal"): {"двадцять п'ятий": 25},
    ("sl", "ordinal"): {"enaindvajseti": 21},
    ("ro", "ordinal"): {"al doilea": 2, "a treia": 3},
    ("ru", "number"): {"1,5": 1.5, "две тысячи двадцать семь": 2027},
}  # fmt: skip


@pytest.mark.parametrize("key", EXPECTED_VALUES, ids=str)
def test_spoken_and_written_values(key):
    language, type_spec = key[0], TypeSpec(*key[1:])
    values = {text: parse_value(type_spec, text.split(), language, WEDNESDAY) for text in EXPECTED_VALUES[key]}
    assert values == EXPECTED_VALUES[key]


@pytest.mark.parametrize(
    "language", ["en", "fr", "de", "es", "ko", "it", "nl", "pt", "pl", "tr", "ar", "ja", "zh", "hi"]
)
def test_every_cldr_reading_parses_to_its_number(language):
    generator = random.Random(language)
    for number in (generator.randrange(10**digit_count) for digit_count in range(1, 12)):
        for reading in number_readings(number, language):
            assert parse_value(TypeSpec("number"), reading.split(), language) == number, reading


def test_find_values_returns_maximal_spans_and_omits_impossible_ones():
    words = [
        "either",
        "half",
        "past",
        "uh",
        "two",
        "pm",
        "or",
        "twenty",
        "five",
        "o'clock",
        "or",
        "9:45",
        "a.m.",
        "then",
    ]
    assert find_values(words, TypeSpec("time"), "en") == [(1, 6, "14:30"), (11, 13, "09:45")]
    words = ["Il", "faut", "10", "000", "euros", ",", "pas", "9,20", "€"]
    assert [span[:2] for span in find_values(words, TypeSpec("money"), "fr")] == [(2, 5), (7, 9)]
    assert find_values(["someone", "often", "listens"], TypeSpec("number"), "en") == []


def test_a_digit_does_not_join_the_start_of_the_next_word():
    assert find_values(["five", "three", "eight", "yes"], TypeSpec("digits", 3), "en") == [(0, 3, "538")]


def test_an_unavailable_type_is_an_error_that_names_the_language():
    with pytest.raises(InputError, match="'time' is not available for language='fi'"):
        parse_value(TypeSpec("time"), ["kolme"], "fi")
    with pytest.raises(InputError, match="language='mdw' has none"):
        parse_value(TypeSpec("number"), ["3"], "mdw")
