"""Korean: cleaning text, reading numbers, and pronunciation."""

from entendre.text.korean.cleaning import Cleaned, clean
from entendre.text.korean.hangul import compose
from entendre.text.korean.numerals import read_numbers
from entendre.text.korean.phone_set import half_syllables, phones
from entendre.text.korean.pronunciation import pronounce

__all__ = ["Cleaned", "clean", "compose", "half_syllables", "phones", "pronounce", "read_numbers"]
