"""The manifest, and one reader or writer for each format that people have."""

from entendre.corpus.entries import ReadOptions
from entendre.corpus.manifest import Row, SlotLabel, write_manifest
from entendre.corpus.read import read_rows

__all__ = ["ReadOptions", "Row", "SlotLabel", "read_rows", "write_manifest"]
