"""The NLU component for an open vocabulary: the words, and any tags that the network or the n-gram model emits."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from entendre.automaton import BOOSTED, phrases
from entendre.nlu.component import ComponentContext, DomainSources, NluComponent
from entendre.nlu.hypothesis import Hypothesis, Utterance
from entendre.nlu.options import RequestOptions
from entendre.nlu.paths import compute_posteriors, read_hypothesis
from entendre.nlu.schema import DomainSchema
from entendre.nlu.search_space import SearchSpace
from entendre.search.decoder import Decoder
from entendre.text.normalise import normalise_text

_BOOST_NATS = 3.0  # for each word of a boosted phrase, added only if the whole phrase is said


@dataclass(frozen=True)
class Transcriber(NluComponent):
    context: ComponentContext
    search_space: SearchSpace

    classifies_intent = False
    accepted_options = frozenset({"boost"})

    @classmethod
    def create(cls, context: ComponentContext) -> Self:
        return cls(context, SearchSpace.create(context))

    @classmethod
    def build(cls, sources: DomainSources, context: ComponentContext) -> Self | None:
        is_closed = sources.automaton and not (sources.examples or sources.statistical_model)
        return None if is_closed else cls.create(context)

    @classmethod
    def load(cls, directory: Path, settings: dict[str, Any], context: ComponentContext) -> Self:
        return cls.create(context)

    def get_schema(self) -> DomainSchema:
        return DomainSchema.from_tags(self.decoder.automaton.tokens)

    @property
    def decoder(self) -> Decoder:
        return self.search_space.get_decoder()

    def configure(self, options: RequestOptions) -> Self:
        search_space = self.search_space
        if options.boost:
            boosted = (normalise_text(phrase, self.context.language) for phrase in options.boost)
            weight_per_word = _BOOST_NATS / max(self.decoder.options.lm_weight, 0.1)
            search_space = search_space.replace_nonterminals([([BOOSTED], phrases(BOOSTED, boosted, weight_per_word))])
        return replace(self, search_space=search_space.restrict_intents(options.intents))

    def process(self, utterance: Utterance, hypothesis_count: int = 1) -> list[Hypothesis]:
        output, lm = utterance.encoder_output, self.context.lm
        # Typed text needs a search only if a word n-gram model can insert tags into it.
        needs_search = not output.is_exact or bool(lm and not lm.characters and self.get_schema() != DomainSchema())
        if not needs_search or not (paths := self.search_space.find_paths(output, hypothesis_count)):
            return [Hypothesis(output.transcript, confidence=0.0)] if output.is_exact else []
        decoder = self.search_space.get_decoder(output.is_exact)
        hypotheses = [read_hypothesis(decoder, path, output.log_probs) for path in paths]
        if hypothesis_count > 1:
            posteriors = compute_posteriors(paths).tolist()
            return [replace(own, confidence=share) for own, share in zip(hypotheses, posteriors, strict=True)]
        return [replace(hypotheses[0], words=output.transcript, confidence=1.0)] if output.is_exact else hypotheses
