"""Audio: reading it, finding the speech in it, adding noise to it."""

SAMPLE_RATE = 16_000  # every array of samples inside Entendre is mono float32 at this rate
