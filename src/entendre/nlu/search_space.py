"""One automaton or n-gram model, searched in an acoustic model's units or in the bytes of typed text."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

import numpy as np

from entendre.automaton import Automaton
from entendre.nlu.component import ComponentContext
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.typed_text import ByteUnits
from entendre.search.decoder import Decoder
from entendre.search.path import Path


class SearchSpace:
    """Each decoder is compiled on first use. A derived space reuses the graphs of its parent."""

    def __init__(self, compile_decoder: Callable[[bool], Decoder]) -> None:
        self._compile_decoder = compile_decoder
        self._decoders: dict[bool, Decoder] = {}

    @classmethod
    def create(cls, context: ComponentContext, automaton: Callable[[], Automaton] | None = None) -> SearchSpace:
        """Without `automaton`, the vocabulary is open and the context's n-gram model applies."""

        def compile_decoder(is_typed: bool) -> Decoder:
            grammar, lm = (automaton(), None) if automaton else (None, context.lm)
            if is_typed:
                return Decoder(ByteUnits(), 1.0, grammar, lm).with_options(beam=60, unknown_penalty=0.1)
            options = (grammar and context.grammar_search) or context.search
            return Decoder(context.units, context.frame_s, grammar, lm, options)

        return cls(compile_decoder)

    def get_decoder(self, is_typed: bool = False) -> Decoder:
        if is_typed not in self._decoders:
            self._decoders[is_typed] = self._compile_decoder(is_typed)
        return self._decoders[is_typed]

    def find_paths(self, encoder_output: EncoderOutput, count: int = 1, *, by_meaning: bool = False) -> list[Path]:
        """The best paths. An exact input matches only a path that spells all of it."""
        decoder = self.get_decoder(encoder_output.is_exact)
        paths = decoder.find_paths(encoder_output.log_probs, count, by_meaning=by_meaning)
        return [path for path in paths if path.acoustic_score == 0 or not encoder_output.is_exact]

    def replace_nonterminals(self, replacements: Sequence[tuple[Sequence[str], Automaton]]) -> SearchSpace:
        """Each replacement is the names of nonterminals, and the automaton that stands in for them."""

        def compile_decoder(is_typed: bool) -> Decoder:
            decoder = self.get_decoder(is_typed)
            for names, automaton in replacements:
                decoder = decoder.with_nonterminal(names, automaton)
            return decoder

        return SearchSpace(compile_decoder)

    def restrict_intents(self, intents: Collection[str] | None) -> SearchSpace:
        """None allows all. It replaces any earlier restriction."""
        if intents is None:
            return self
        return SearchSpace(
            lambda is_typed: self.get_decoder(is_typed).with_bonuses(
                lambda tag: -np.inf if tag.kind == "intent" and tag.name not in intents else 0.0
            )
        )
