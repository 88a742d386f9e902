import pytest

from entendre.text.locale import LOCALE_DIRECTORY, get_locale
from entendre.text.normalise import normalise_text

PARAKEET_V3_LANGUAGES = "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk"
PHRASE_FIELDS = ("fillers", "politeness_phrases", "negations", "correction_markers", "retractions", "conjunctions")


def test_every_recogniser_language_has_a_locale_file():
    expected = {*PARAKEET_V3_LANGUAGES.split(), "ko", "tr", "ar", "ja", "zh"}
    assert expected <= {path.stem for path in LOCALE_DIRECTORY.glob("*.yaml")}


@pytest.mark.parametrize("language", sorted(path.stem for path in LOCALE_DIRECTORY.glob("*.yaml")))
def test_phrases_are_normalised(language):
    locale = get_locale(language)
    for field_name in PHRASE_FIELDS:
        phrases = getattr(locale, field_name)
        assert phrases
        assert phrases == tuple(" ".join(normalise_text(phrase, language)) for phrase in phrases)
    assert not any(" " in negation for negation in locale.negations)


def test_a_region_uses_its_base_language_and_an_unknown_language_has_no_phrases():
    assert {"no", "didn't", "can't"} <= set(get_locale("en-GB").negations)
    assert all(getattr(get_locale(code), field_name) == () for field_name in PHRASE_FIELDS for code in ("mdw", ""))
