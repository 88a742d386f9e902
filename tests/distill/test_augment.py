import numpy as np
import pytest
from scipy import signal

from entendre.audio.augment import Augmenter, reverberate, telephone

TIMES = np.arange(16_000) / 16_000


def tone(hertz):
    return np.sin(2 * np.pi * hertz * TIMES).astype(np.float32)


@pytest.mark.parametrize(("hertz", "kept"), [(80, False), (1000, True), (7000, False)])
def test_the_telephone_band(hertz, kept):
    assert telephone(tone(hertz))[4000:].std() == pytest.approx(0.707 * kept, abs=0.02)


def test_echoes_fall_by_60_db_in_the_decay_time():
    response = reverberate(signal.unit_impulse(16_000), 0.4, np.random.default_rng(0))
    early, later = response[1:801].std(), response[3201:4001].std()  # half of the decay time apart
    assert 20 * np.log10(early / later) == pytest.approx(30, abs=2)


def test_copies_differ_in_pitch_stay_in_range_and_take_the_users_noise():
    rng = np.random.default_rng(0)
    augment = Augmenter([tone(3000)], [tone(2000)])
    pitches, hums = [], 0
    for _ in range(30):
        copy = augment(tone(600), rng)
        assert copy.dtype == np.float32 and 0.03 < np.abs(copy).max() <= 1
        hertz, power = signal.periodogram(copy, 16_000)
        pitches.append(hertz[power[hertz < 1000].argmax()])
        hums += abs(hertz[hertz > 1000][power[hertz > 1000].argmax()] - 2000) < 3
    assert 505 < min(pitches) < 560 and 650 < max(pitches) < 705
    assert 5 < hums < 25
    assert np.isfinite(augment(np.zeros(10, np.float32), rng)).all()
