"""Write the list of common English words that utterance verification reads.

    python scripts/write_common_words.py

They are the whole words in the tokenizer of OpenAI's Whisper (MIT licence).
"""

import json
import lzma
from pathlib import Path

from entendre.convert.bases import download
from entendre.nlu.evidence import COMMON_WORDS_FILE

if __name__ == "__main__":
    pieces = json.loads(Path(download("openai/whisper-tiny"), "vocab.json").read_bytes())
    # "Ġ" marks the start of a word in a byte-level vocabulary.
    words = {
        piece[1:].lower() for piece in pieces if piece.startswith("Ġ") and piece[1:].isascii() and piece[1:].isalpha()
    }
    COMMON_WORDS_FILE.write_bytes(lzma.compress("\n".join(sorted(words)).encode()))
