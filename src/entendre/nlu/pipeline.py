"""NLU components, then value normalisation, then verification: from an encoder output to results."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from entendre.errors import InputError, format_suggestion
from entendre.nlu.command_sequence import split_at_boundaries, split_at_conjunctions
from entendre.nlu.component import NluComponent
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import Hypothesis, Interpretation, Utterance
from entendre.nlu.options import RequestOptions
from entendre.nlu.repairs import RepairFinder, find_retraction
from entendre.nlu.schema import DomainSchema
from entendre.nlu.values import ImpossibleValueError, ValueNormaliser
from entendre.nlu.verification import Verifier
from entendre.records import DialogueState, Result
from entendre.search.path import join_words
from entendre.text.locale import get_locale
from entendre.text.readable import format_result


@dataclass(frozen=True)
class NluPipeline:
    """The components run in order, until one proposes a command that passes verification."""

    components: tuple[NluComponent, ...]
    schema: DomainSchema
    normaliser: ValueNormaliser
    verifier: Verifier
    default_threshold: float
    options: RequestOptions = field(default_factory=RequestOptions)

    @property
    def classifies_intent(self) -> bool:
        return any(component.classifies_intent for component in self.components)

    @property
    def threshold(self) -> float:
        return self.default_threshold if self.options.threshold is None else self.options.threshold

    def configure(self, options: RequestOptions) -> NluPipeline:
        self._check_options(options)
        merged = self.options.merge(options)
        # A replaced list brings new arcs, so the intents are restricted again.
        changes = options.model_copy(update={"intents": merged.intents})
        needs_compilation = options.lists or options.boost or options.intents is not None or options.context is not None
        return replace(
            self,
            components=tuple(own.configure(changes) for own in self.components)
            if needs_compilation
            else self.components,
            normaliser=replace(self.normaliser, reference_time=merged.reference_time),
            options=merged,
        )

    def interpret_commands(self, output: EncoderOutput) -> list[Interpretation]:
        """The commands that the speaker finally meant; or one interpretation without a command."""
        whole = self._run_components(output)
        commands = [whole]
        if self.classifies_intent and (len(output.transcript) > 1 or not output.transcribes_words):
            commands = self._resolve_discourse(whole) or commands
        return [_finalise_interpretation(command) for command in commands]

    def interpret(self, output: EncoderOutput) -> Interpretation:
        """`output` as one command, or as none."""
        return _finalise_interpretation(self._run_components(output))

    def reweigh(self, interpretation: Interpretation, confidence: float) -> Interpretation:
        """Accept or reject the interpretation's hypothesis again, at a confidence that rests on more evidence."""
        assert interpretation.hypothesis
        utterance = Utterance(interpretation.encoder_output, [interpretation.hypothesis])
        result = self._build_verified_result(interpretation.hypothesis, utterance, confidence)
        return _finalise_interpretation(replace(interpretation, result=result))

    def _resolve_discourse(self, whole: Interpretation) -> list[Interpretation]:
        """What replaces `whole` if it holds a retraction, a correction, several commands or a restart."""
        output, locale = whole.encoder_output, get_locale(self.normaliser.language)
        if whole.result.intent and whole.hypothesis and whole.hypothesis.is_forced:
            return []  # a sentence of the domain means what the domain says
        if output.transcribes_words and (start := find_retraction(output.transcript, locale)):
            command = self._run_components(output.select_words(0, start)).result
            # A retraction that changes the intent is a request of its own: "I have an order, cancel it".
            if command.intent and whole.result.intent in (None, command.intent):
                cause = f"retracted by {join_words(output.transcript[start:])!r}"
                reason = f"{cause}; nearest command: {command.intent}, {command.text!r}"
                return [Interpretation(_reject(Utterance(output), 0.0, reason), output)]
        repairs = RepairFinder(output, locale, self._run_components)
        if output.transcribes_words and repairs.may_correct(whole) and (corrected := repairs.find_correction()):
            return [corrected]
        for component in self.components:
            boundaries = component.find_command_boundaries(Utterance(output))
            if boundaries and (commands := split_at_boundaries(output, boundaries, locale, self._run_components)):
                return commands
        if whole.hypothesis and not whole.hypothesis.is_forced:
            return split_at_conjunctions(output, locale, self._run_components)
        return [restarted] if output.transcribes_words and (restarted := repairs.find_restart()) else []

    def _run_components(self, output: EncoderOutput) -> Interpretation:
        """`interpret`, with times that count from the first frame of `output`."""
        utterance = Utterance(output, threshold=self.threshold)
        result, hypothesis = None, None
        for component in self.components:
            if hypotheses := component.process(utterance):
                utterance.hypotheses, hypothesis = hypotheses, hypotheses[0]
                result = self._build_verified_result(hypothesis, utterance)
                if result.intent:
                    break
        if result is None:
            result = _reject(
                utterance, 0.0, "no match: no sentence of the domain fits" if self.classifies_intent else None
            )
        return Interpretation(result, output, hypothesis, utterance.intent_probabilities)

    def find_alternatives(self, output: EncoderOutput, count: int) -> list[Result]:
        """The unverified hypotheses of the component that decides the intent, or else of the last one."""
        utterance = Utterance(output)
        for index, component in enumerate(self.components):
            has_fallback = any(own.classifies_intent for own in self.components[index + 1 :])
            alone = replace(self, components=(component,))
            if component.classifies_intent and has_fallback and not alone._run_components(output).result.intent:
                continue
            utterance.hypotheses = component.process(utterance, max(count, 2)) or utterance.hypotheses
            if any(hypothesis.intent for hypothesis in utterance.hypotheses):
                break
        results = []
        for hypothesis in utterance.hypotheses:
            try:
                results.append(_finalise(self.normaliser.build_result(hypothesis, output), output))
            except ImpossibleValueError:
                continue
        total = sum(result.confidence for result in results[:count]) or 1.0
        return [self.format_result(replace(own, confidence=own.confidence / total), output) for own in results[:count]]

    def format_result(self, result: Result, output: EncoderOutput) -> Result:
        """Apply the `readable` option to a result for `output`."""
        if not self.options.readable:
            return result
        return format_result(result, self.normaliser.language, output.get_written_transcript())

    def _build_verified_result(
        self, hypothesis: Hypothesis, utterance: Utterance, confidence: float | None = None
    ) -> Result:
        if hypothesis.rejection_reason:
            return _reject(utterance, hypothesis.confidence, hypothesis.rejection_reason)
        nearest = f"nearest command: {hypothesis.intent or 'no intent'}, {hypothesis.text!r}"
        try:
            result = self.normaliser.build_result(hypothesis, utterance.encoder_output)
        except ImpossibleValueError as error:
            return _reject(utterance, 0.0, f"impossible value: {error}; {nearest}")
        # Concepts without an intent are a transcript's annotation, which only an explicit threshold rejects.
        if not (result.intent or (result.slots and (self.classifies_intent or self.options.threshold is not None))):
            return result
        if self.options.intents is not None and result.intent not in self.options.intents:
            return _reject(utterance, result.confidence, f"excluded intent: not in `intents`; {nearest}")
        verdict = self.verifier.verify(hypothesis, utterance.encoder_output)
        if hypothesis.decoder_probability is not None:
            verdict = replace(verdict, probability=hypothesis.decoder_probability)
        if confidence is None:
            confidence = min(result.confidence, verdict.probability)
        else:
            verdict = replace(verdict, probability=confidence)
        if confidence < self.threshold or not result.words:
            cause = verdict.cause if verdict.probability <= result.confidence else ""
            cause = cause or f"low confidence: {confidence:.2f} is under threshold={self.threshold:g}"
            return _reject(utterance, confidence, f"{cause}; {nearest}")
        slots = tuple(replace(slot, confidence=min(slot.confidence, verdict.probability)) for slot in result.slots)
        return replace(result, confidence=confidence, slots=slots)

    def _check_options(self, options: RequestOptions) -> None:
        for name in (options.lists or {}).keys() - self.schema.lists:
            raise InputError(f"the domain uses no list {name!r}; {format_suggestion(name, self.schema.lists)}")
        for name in set(options.intents or ()) - self.schema.intents.keys():
            raise InputError(f"the model has no intent {name!r}; {format_suggestion(name, self.schema.intents)}")
        state = options.dialogue_state or DialogueState()
        if state.intent is not None and state.intent not in self.schema.intents:
            raise InputError(f"dialogue_state: the model has no intent {state.intent!r}")
        for name in set(filter(None, [options.expected_slot, *state.values])) - self.schema.slots.keys():
            raise InputError(f"the model has no slot {name!r}; {format_suggestion(name, self.schema.slots)}")
        if options.is_conversation and not self.schema.intents:
            raise InputError("a conversation requires a model with intents; build one from templates or examples")
        if options.boost and not any("boost" in component.accepted_options for component in self.components):
            raise InputError("boost requires an open-vocabulary model; use lists with a closed domain")


def _reject(utterance: Utterance, confidence: float, reason: str | None) -> Result:
    """A result with the unforced words. An utterance without words held no command to reject."""
    words = utterance.words
    has_speech = words or any(hypothesis.words for hypothesis in utterance.hypotheses)
    return Result(
        text=join_words(words),
        confidence=confidence,
        words=words,
        rejection_reason=reason if has_speech else None,
    )


def _finalise_interpretation(interpretation: Interpretation) -> Interpretation:
    return replace(interpretation, result=_finalise(interpretation.result, interpretation.encoder_output))


def _finalise(result: Result, output: EncoderOutput) -> Result:
    return output.to_recording_time(replace(result, asr_text=join_words(output.transcript)))
