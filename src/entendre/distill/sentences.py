"""What the synthetic voices say: commands that cover the domain, near misses, and words from outside it."""

import json
import random
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice
from pathlib import Path

from entendre.automaton import FILLERS, Automaton
from entendre.text.tags import Token

MOST_COMMANDS = 20_000
_PATIENCE = 2_000  # sentences with nothing new, after which the domain counts as covered
_VOCABULARY = 12_000
_BORROWED = 0.2  # the share of the domain's own words in outside speech, so that they alone do not make a command
_WITH_FILLER = 0.2  # of the commands
_NEGATED = 0.2  # of the words that make a near miss


class Writer:
    def __init__(self, domain: Automaton | None, domain_words: Sequence[str], common: Sequence[str], seed: int) -> None:
        """`common` holds words of general text, the commonest first."""
        self._domain, self._domain_words, self._common = domain, domain_words, common or domain_words
        self._cumulative = list(accumulate(1 / (rank + 30) for rank in range(len(self._common))))  # Zipf's law
        self._seed, self._rng = seed, random.Random(seed)

    def commands(self, count: int, *, cover: bool = False) -> list[list[Token]]:
        """`count` sentences, and with `cover` as many more as it takes to say every word and value once."""
        sentences: list[list[Token]] = []
        seen: set[Token] = set()
        stale = 0
        for sentence in self._domain.sample_sentences(self._rng) if self._domain else ():
            stale = stale + 1 if seen.issuperset(sentence) else 0
            if len(sentences) < count or not stale:
                seen.update(sentence)
                sentences.append([token or self._words(1)[0] for token in sentence])  # "" is a wildcard's word
            if (len(sentences) >= count and stale > _PATIENCE) or len(sentences) >= MOST_COMMANDS:
                break
        return sentences if cover else sentences[:count]

    def with_fillers(self, commands: Sequence[Sequence[Token]]) -> list[list[Token]]:
        """Some of the commands gain a hesitation or a courtesy, mostly at one end."""
        rng, changed = self._rng, [list(tokens) for tokens in commands]
        if self._domain and FILLERS in self._domain.nonterminals:
            chosen = rng.sample(changed, round(_WITH_FILLER * len(changed)))
            for tokens, filler in zip(chosen, self._domain.sample_sentences(rng, FILLERS), strict=False):
                places = [0, *(place for place, token in enumerate(tokens, 1) if isinstance(token, str))]
                place = rng.choice([0, places[-1], rng.choice(places)])
                tokens[place:place] = filler
        return changed

    def outside(self, count: int) -> list[list[Token]]:
        """Runs of words in no meaningful order."""
        rng = self._rng
        runs = (self._words(rng.randint(1, 12)) for _ in range(count))
        return [[rng.choice(self._domain_words) if rng.random() < _BORROWED else word for word in run] for run in runs]

    def near_misses(self, commands: Sequence[Sequence[Token]], negations: Sequence[str]) -> list[list[Token]]:
        """The commands with a word or two changed. Their marks stay, so only the spelling tells them apart."""
        rng, changed = random.Random(self._seed + len(commands)), [list(tokens) for tokens in commands]
        for tokens in changed:
            places = [place for place, token in enumerate(tokens) if isinstance(token, str)]
            for place in rng.sample(places, min(rng.randint(1, 2), len(places))):
                negates = negations and rng.random() < _NEGATED
                tokens[place] = rng.choice(negations) if negates else self._words(1, rng)[0]
        return changed

    def _words(self, count: int, rng: random.Random | None = None) -> list[str]:
        return (rng or self._rng).choices(self._common, cum_weights=self._cumulative, k=count)


def common_words(whisper: Path, domain_words: Iterable[str]) -> list[str]:
    """The words of Whisper's tokenizer that are in the domain's script, the commonest first."""
    from tokenizers.decoders import ByteLevel

    scripts = {_script(letter) for word in domain_words for letter in word if letter.isalpha()}
    ranks = json.loads((whisper / "vocab.json").read_bytes())
    decoder = ByteLevel()
    pieces = (decoder.decode([piece]) for piece in sorted(ranks, key=ranks.__getitem__))
    words = (piece[1:] for piece in pieces if piece.startswith(" ") and piece[1:].isalpha() and piece == piece.lower())
    # The shortest pieces are mostly the beginnings of words, which a voice would spell out.
    usable = (word for word in words if len(word.encode()) > 2 and scripts.issuperset(map(_script, word)))
    return list(islice(usable, _VOCABULARY))


def _script(letter: str) -> str:
    return unicodedata.name(letter, "?").split()[0]
