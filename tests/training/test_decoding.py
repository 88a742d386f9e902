from pathlib import Path

import pytest

from entendre.training.data import Data
from entendre.training.decoding import language_model
from entendre.training.options import TrainOptions
from entendre.training.trainer import Example

LETTERS = ("wó", "twεrε", "ya", "poo", "yá", "bísí")
SYLLABLES = tuple(chr(ord("가") + 28 * index) * 2 for index in range(200))


@pytest.mark.parametrize(
    ("words", "unit", "asked", "order"),
    [
        (LETTERS, "characters", None, 6),
        (LETTERS, "characters", 3, 3),
        (LETTERS, "words", None, 5),
        (SYLLABLES, "characters", None, 5),
    ],
)
def test_the_order_suits_the_unit_unless_one_is_asked_for(words, unit, asked, order):
    data = Data([Example(Path("a.wav"), tokens=words)], [], [])
    assert language_model(data, [], TrainOptions(language="und", order=asked), unit, None).order == order
