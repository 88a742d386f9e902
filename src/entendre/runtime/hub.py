"""Revisions of models on the Hugging Face Hub."""

from pathlib import Path

# A push to one of these repositories changes no default. Any other model is taken from its main branch.
PINNED_REVISIONS = {
    "facebook/wav2vec2-base-960h": "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
    "nvidia/parakeet-ctc-0.6b": "ad09ba1cc62743fbc9814de5d2016fca9096485a",
    "nvidia/parakeet-tdt-0.6b-v3": "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "rhasspy/piper-voices": "787e2bde51f316fdd6727dbe37b765f37c766413",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def get_snapshot_revision(directory: Path) -> str | None:
    """Return the commit hash of a directory in the Hub's cache, or None for any other directory."""
    return directory.name if directory.parent.name == "snapshots" else None
