"""Sentences to speech. piper and espeak-ng are GPL, so they run as separate programs and are never imported."""

from entendre.synthesis.speech import synthesise
from entendre.synthesis.voices import Voice, espeak_voices, piper_voices

__all__ = ["Voice", "espeak_voices", "piper_voices", "synthesise"]
