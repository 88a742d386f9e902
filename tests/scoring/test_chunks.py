import random

import pytest
from rapidfuzz.distance import Levenshtein

from entendre.scoring.chunks import MAX_EXACT_LENGTH, split_into_chunks
from entendre.scoring.edits import count_edits


@pytest.mark.parametrize("is_periodic", [False, True])
@pytest.mark.parametrize("as_sequence", [list, "".join])
def test_long_row_is_aligned_in_bounded_chunks_at_the_exact_distance(is_periodic, as_sequence):
    rng = random.Random(0)
    reference = [chr(0x4E00 + (index % 9 if is_periodic else rng.randrange(500))) for index in range(30_000)]
    hypothesis = [
        item for word in reference for item in rng.choices([[word], [], ["x"], [word, "y"]], [27, 1, 1, 1])[0]
    ]
    if not is_periodic:
        del hypothesis[5_000:11_000]
    reference, hypothesis = as_sequence(reference), as_sequence(hypothesis)
    assert max(min(map(len, pair)) for pair in split_into_chunks(reference, hypothesis)) <= MAX_EXACT_LENGTH
    assert count_edits(reference, hypothesis).part == pytest.approx(Levenshtein.distance(reference, hypothesis), 0.005)
