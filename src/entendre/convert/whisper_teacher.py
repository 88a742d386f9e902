"""Whisper as a teacher: it transcribes raw audio in a language that it already knows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import transformers

from entendre.audio import SAMPLE_RATE
from entendre.convert.precision import fast_dtype

_MAX_TOKENS = 224  # Whisper's own limit for a window; only a repetition loop gets there


class WhisperTeacher:
    def __init__(self, folder: Path, language: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._language = language
        self._processor = transformers.WhisperProcessor.from_pretrained(folder)
        on_gpu, dtype = torch.cuda.is_available(), fast_dtype()
        # On a CPU, the fused attention takes four times as long for one bfloat16 token.
        attention = "eager" if dtype == torch.bfloat16 and not on_gpu else "sdpa"
        self._model = transformers.WhisperForConditionalGeneration.from_pretrained(
            folder, dtype=dtype, attn_implementation=attention
        ).to("cuda" if on_gpu else "cpu")

    def transcribe(self, windows: Sequence[np.ndarray]) -> list[str]:
        """The text of each window of 30 s or less."""
        mels = self._processor(list(windows), sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
        task = (
            {"language": self._language, "task": "transcribe"} if self._model.generation_config.is_multilingual else {}
        )
        tokens = self._model.generate(
            mels.to(self._model.device, self._model.dtype), max_new_tokens=_MAX_TOKENS, **task
        )
        return list(self._processor.batch_decode(tokens, skip_special_tokens=True))
