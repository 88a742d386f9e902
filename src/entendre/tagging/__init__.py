"""The text tagger: training it, applying it to corpora and measuring it. `domain.tagger` runs it without torch."""
