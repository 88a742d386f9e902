import numpy as np
import pytest

from entendre.errors import InputError
from entendre.synthesis import espeak_voices, piper_voices, synthesise

LONG = "please switch off every light in the kitchen and then close the garage door"


@pytest.mark.parametrize("voices", [piper_voices("en")[:1], espeak_voices("en-US")], ids=["piper", "espeak"])
def test_each_sentence_gets_its_own_clip_in_order(voices):
    sentences = ["--help", f"{LONG}.\n{LONG}", "?!", "stop"]
    option, two_lines, nothing, short = synthesise(sentences, "en", voices=voices)
    assert 6 < len(two_lines) / 16_000 < 14
    assert not nothing.any()
    for clip in option, short:
        assert clip.dtype == np.float32 and len(clip) < 2 * 16_000 and np.abs(clip).max() > 0.1


def test_the_seed_fixes_espeak_and_every_clip_differs():
    first, second = synthesise(["allume la lumière"] * 2, "fr", seed=3)
    assert len(first) != len(second)
    assert np.array_equal(first, next(synthesise(["allume la lumière"], "fr", seed=3)))


@pytest.mark.parametrize("language", ["mdw", ""])
def test_a_language_without_a_voice_is_refused_at_once(language):
    with pytest.raises(InputError, match="no synthetic voice speaks"):
        synthesise(["mbote"], language)
