"""From templates to an automaton. Sentences share their beginnings; rules and lists are parts that are called."""

from collections.abc import Iterable
from typing import Any

from entendre.automaton import FILLERS, MAIN, Automaton, AutomatonBuilder
from entendre.domain.builtin_lists import define_builtin_type
from entendre.domain.replacements import (
    CONDITION_SEPARATOR,
    CONTEXT_PREFIX,
    ENTITY_LIST,
    ENTITY_WORD_WEIGHT,
    define_context,
    make_value_tag,
)
from entendre.domain.templates import AnyOrder, Choice, Domain, ListUse, Rule, Series, Template, ValueList
from entendre.errors import InputError, LimitError
from entendre.text.locale import get_locale
from entendre.text.normalise import normalise_text, readings, split_written
from entendre.text.tags import CLOSE, SemanticTag, Token

MAX_PERMUTED = 10
MAX_STATES = 2_000_000
MAX_WORD_FORMS = 5_000  # that the choices inside one written word may give
MAX_SENTENCE_WORDS = 1_000
MAX_EXPANDED_WORDS = 100_000  # in one template, with its rules written out

_FILLER_WEIGHT = -4.0  # a filler must be plainly heard, or it would soak up the faint words of a command
_WILDCARD_WEIGHT = -2.0  # per word, so that a listed wording wins over an open slot
_NUMBER_WEIGHT = -0.05  # breaks a tie: where either would fit, "ninety four" is one number and not two
_LIST_WEIGHT = -0.004  # breaks a tie: as in hassil, literal words win over the same words from a list
_PREFERRED_WEIGHT = 0.15  # breaks a tie between sentences

# Where a template has got to: each unfinished word so far, with the state before that word.
_Frontier = tuple[tuple[str, int], ...]


def compile_domain(domain: Domain) -> Automaton:
    return _Compiler(domain).automaton()


def _split_template_text(text: str, language: str) -> list[str]:
    """The written words of `text`. White space at either end gives an empty word, which ends the adjacent one."""
    pieces = [""] * text[:1].isspace() + split_written(text, language) + [""] * text[-1:].isspace()
    return pieces or [""]


class _Compiler:
    """No arc ever leads into a state that is already in use, so each step can be remembered and shared."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._builder = AutomatonBuilder()
        self._steps: dict[tuple[Any, ...], Any] = {}
        self._parts: dict[Rule | ValueList, str] = {}
        self._conditional_parts: set[str] = set()
        self._sizes: dict[Rule | ValueList, tuple[int, int]] = {}

    def automaton(self) -> Automaton:
        builder = self._builder
        start = builder.entry(MAIN)
        builder.call(start, FILLERS, start)
        for sentence in self._domain.sentences:
            try:
                self._measure_template(sentence.template)
                end = self._whole(start, sentence.template)
            except InputError as error:
                raise type(error)(f"{sentence.source_location}: {error}") from error
            for name, value in sentence.fixed_slots.items():
                end = self._chain(end, [SemanticTag("open", name), make_value_tag(value), CLOSE])
            if sentence.condition:
                end = self._call_context(end, sentence.condition)
            if sentence.response:
                end = self._chain(end, [SemanticTag("response", sentence.response)])
            weight = _PREFERRED_WEIGHT * sentence.is_preferred
            builder.finish(builder.arc(end, SemanticTag("intent", sentence.intent), weight=weight))
        locale = get_locale(self._domain.language)
        for phrase in dict.fromkeys([*locale.fillers, *locale.politeness_phrases, *self._domain.skip_words]):
            if words := normalise_text(phrase, self._domain.language):
                said = builder.chain(builder.entry(FILLERS), words)
                builder.finish(builder.arc(said, SemanticTag("filler", str(len(words))), weight=_FILLER_WEIGHT))
        return builder.build()

    def _measure_template(self, template: Template) -> tuple[int, int]:
        """The word counts of its longest sentence and of all its branches. Nested rules make both exponential."""
        if isinstance(template, str):
            return (word_count := len(template.split())), word_count
        if isinstance(template, ListUse | Rule):
            callee = template.values if isinstance(template, ListUse) else template
            if callee not in self._sizes:
                bodies = [callee.body] if isinstance(callee, Rule) else [said for said, _ in callee.entries or ()]
                sizes = [(1, 1), *map(self._measure_template, bodies)]
                self._sizes[callee] = max(size[0] for size in sizes), max(size[1] for size in sizes)
            return self._sizes[callee]
        lengths, totals = zip((0, 0), *map(self._measure_template, template.items), strict=True)
        length, total = max(lengths) if isinstance(template, Choice) else sum(lengths), sum(totals)
        if length > MAX_SENTENCE_WORDS or total > MAX_EXPANDED_WORDS:
            raise LimitError(
                f"with its rules written out, a template may have {MAX_EXPANDED_WORDS:,} words, and a sentence of it "
                f"{MAX_SENTENCE_WORDS:,}; this one has at least {total:,} and {length:,}"
            )
        return length, total

    def _whole(self, state: int, template: Template) -> int:
        return self._end_word(self._follow((("", state),), template, joined=False))

    def _follow(self, frontier: _Frontier, template: Template, joined: bool) -> _Frontier:
        """`joined` says that what comes next may carry on the template's last word."""
        if len(frontier) > MAX_WORD_FORMS or self._builder.state_count > MAX_STATES:
            raise LimitError(f"a domain may have {MAX_STATES:,} states, and {MAX_WORD_FORMS:,} forms of one word")
        key = frontier, template, joined
        if key not in self._steps:
            self._steps[key] = self._step(frontier, template, joined)
        return self._steps[key]

    def _step(self, frontier: _Frontier, template: Template, joined: bool) -> _Frontier:
        match template:
            case str():
                first, *others = _split_template_text(template, self._domain.language)
                frontier = tuple((begun + first, state) for begun, state in frontier)
                for piece in others:
                    frontier = ((piece, self._end_word(frontier)),)
                return frontier
            case Series(items):
                for item, following in zip(items, [*items[1:], None], strict=False):
                    spaced = isinstance(following, ListUse) or (isinstance(following, str) and following[:1].isspace())
                    frontier = self._follow(frontier, item, joined if following is None else not spaced)
                return frontier
            case Choice(items):
                states: dict[str, list[int]] = {}
                for begun, state in (end for item in items for end in self._follow(frontier, item, joined)):
                    states.setdefault(begun, []).append(state)
                return tuple((begun, self._merge(ends)) for begun, ends in states.items())
            case Rule() if joined or any(begun for begun, _ in frontier):
                return self._follow(frontier, template.body, joined)
            case Rule():
                return (("", self._call(self._end_word(frontier), template)),)
            case AnyOrder(items):
                return (("", self._any_order(self._end_word(frontier), items)),)
            case ListUse(values, slot, condition):
                state = self._chain(self._end_word(frontier), [SemanticTag("open", slot)] if slot else [])
                return (("", self._chain(self._call(state, values, condition), [CLOSE] if slot else [])),)

    def _end_word(self, frontier: _Frontier) -> int:
        language = self._domain.language
        return self._merge(self._chain(state, words) for word, state in frontier for words in readings(word, language))

    def _chain(self, state: int, tokens: Iterable[Token]) -> int:
        for token in tokens:
            if (state, token) not in self._steps:
                self._steps[state, token] = after = self._builder.arc(state, token)
                if isinstance(token, str):
                    self._builder.call(after, FILLERS, after)
            state = self._steps[state, token]
        return state

    def _merge(self, states: Iterable[int]) -> int:
        distinct = frozenset(states)
        if len(distinct) == 1:
            return min(distinct)
        if (distinct,) not in self._steps:
            self._steps[distinct,] = merged = self._builder.state()
            for state in sorted(distinct):
                self._builder.arc(state, None, merged)
        return self._steps[distinct,]

    def _any_order(self, start: int, items: tuple[Template, ...]) -> int:
        """One state for each set of items already said, not one path for each order."""
        if len(items) > MAX_PERMUTED:
            raise LimitError(f"a permutation may have {MAX_PERMUTED} parts at most, not {len(items)}")
        rules = [Rule(item) for item in items]
        states = [start]
        for said in range(1, 1 << len(items)):
            last = [index for index in range(len(items)) if said >> index & 1]
            states.append(self._merge(self._call(states[said ^ 1 << index], rules[index]) for index in last))
        return states[-1]

    def _call(self, state: int, callee: Rule | ValueList, condition: str = "") -> int:
        if callee not in self._parts:
            number = len(self._parts)
            self._parts[callee] = f"rule {number}" if isinstance(callee, Rule) else f"list {number} {callee.name}"
            self._define(self._builder.entry(self._parts[callee]), callee)
        # A call's list replaces each conditional nonterminal with the entries that meet its condition.
        nonterminal = self._parts[callee] + (condition and CONDITION_SEPARATOR + condition)
        if condition and nonterminal not in self._conditional_parts:
            self._conditional_parts.add(nonterminal)
            self._builder.finish(self._builder.call(self._builder.entry(nonterminal), self._parts[callee]))
        if (state, callee, condition) not in self._steps:
            self._steps[state, callee, condition] = after = self._builder.call(
                state, nonterminal, weight=_LIST_WEIGHT * isinstance(callee, ValueList)
            )
            if isinstance(callee, ValueList):  # for the lists that a call brings, which have no fillers of their own
                self._builder.call(after, FILLERS, after)
        return self._steps[state, callee, condition]

    def _call_context(self, state: int, condition: str) -> int:
        if (nonterminal := CONTEXT_PREFIX + condition) not in self._conditional_parts:
            self._conditional_parts.add(nonterminal)
            define_context(self._builder, nonterminal, {})
        return self._builder.call(state, nonterminal)

    def _define(self, entry: int, callee: Rule | ValueList) -> None:
        builder = self._builder
        if isinstance(callee, Rule):
            builder.finish(self._whole(entry, callee.body))
            return
        if callee.builtin:
            define_builtin_type(builder, entry, callee.builtin, self._domain.language)
            return
        end = builder.state()
        builder.finish(end)
        if callee.entries is None:
            for source in (entry, end):
                builder.arc(source, "", end, _WILDCARD_WEIGHT)
        for said, value in callee.entries or ():
            weight = _NUMBER_WEIGHT if isinstance(value, int | float) else 0.0
            if callee.name == ENTITY_LIST:
                weight += ENTITY_WORD_WEIGHT * (self._measure_template(said)[0] + 1)
            builder.arc(self._whole(entry, said), None if value is None else make_value_tag(value), end, weight)
