"""Keyword search: where a word is said, by its acoustic score and not by the best transcript."""

from entendre.keywords.search import KeywordHit, KeywordSearch

__all__ = ["KeywordHit", "KeywordSearch"]
