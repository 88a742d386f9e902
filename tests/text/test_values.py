import json

import pytest

from entendre.corpus import Row
from entendre.text.values import learn_values, normalised_value

ROWS = [
    Row(text="<nuits deux nuits > à <ville paris >", slots={"ville": "Paris", "nuits": 2}),
    Row(text="<reponse d'accord > <etoiles trois >", slots={"reponse": "oui", "etoiles": "3"}),
    Row(slots=[{"name": "reponse", "value": "non", "heard": "pas du tout"}]),
    Row(slots=[{"name": "reponse", "value": "non", "heard": "d'accord"}]),
    Row(text="<reponse D’accord >", slots={"reponse": "oui"}),
    Row(slots={"taille": "grand"}),
]


@pytest.mark.parametrize(
    ("name", "heard", "value"),
    [
        ("reponse", "d'accord", "oui"),
        ("reponse", "ah non pas du tout merci", "non"),
        ("reponse", "peut-être", "peut-être"),
        ("ville", "paris", "Paris"),
        ("ville", "paris plage", "paris plage"),
        ("ville", "sept", "sept"),
        ("nuits", "quatre vingt douze nuits", 92),
        ("nuits", "deux ou trois nuits", "deux ou trois nuits"),
        ("etoiles", "cinq étoiles", "5"),
    ],
)
def test_values_follow_the_corpus(name, heard, value):
    learned = json.loads(json.dumps(learn_values(ROWS, "fr")))
    assert normalised_value(name, heard, learned, "fr") == value


@pytest.mark.parametrize(
    ("heard", "language", "value"),
    [
        ("a hundred", "en", 100),
        ("minus two point five", "en-GB", -2.5),
        ("twelve ounce", "en", "twelve ounce"),
        ("zero zero seven", "en", "zero zero seven"),
        ("1.000", "de", 1000),
        ("−8", "mdw", -8),
        ("three thirty", "en", "three thirty"),
        ("007", "en", "007"),
        ("vingt et une", "fr", 21),
        ("이십 오", "ko", 25),
        ("mbáé", "mdw", "mbáé"),
    ],
)
def test_without_a_corpus_only_plain_numbers_change(heard, language, value):
    assert normalised_value("slot", heard, {}, language) == value
