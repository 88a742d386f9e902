"""Reading a hassil YAML file: Home Assistant's sentence templates."""

from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Any

from hassil import expression as tree
from hassil.parse_expression import ParseExpressionError, parse_sentence
from hassil.parser import ParseError
from hassil.util import is_template

from entendre.domain import templates
from entendre.domain.ambiguity import WrittenEntry, check_list_entries
from entendre.domain.builtin_lists import read_builtin_list
from entendre.domain.context import ENTITY_KEYS, ContextCondition
from entendre.domain.fields import list_at, mapping_at, parse_flag, place_of, plain_value, text_at
from entendre.domain.replacements import ENTITY_LIST
from entendre.domain.templates import AnyOrder, Choice, Domain, ListUse, Rule, Sentence, Series, Template, ValueList
from entendre.errors import InputError, LimitError, format_suggestion
from entendre.io.yaml_file import Text, check_keys, make_text

MAX_RANGE = 100_001

_TOP_KEYS = ("language", "intents", "lists", "expansion_rules", "skip_words", "settings", "responses")
_BLOCK_KEYS = (
    *("sentences", "slots", "lists", "expansion_rules", "requires_context", "excludes_context", "name_domains"),
    *("inferred_domain", "response", "metadata", "required_keywords", "settings", "example", "speech_to_phrase"),
)
_HOME_ASSISTANT_LISTS = (ENTITY_LIST, "area", "floor")  # it supplies their values, so its sentences do not define them
_RANGE_KEYS = ("from", "to", "step", "multiplier", "fractions", "type", "digits", "words", "words_language")
_FRACTIONS = {None: 1, "halves": 2, "tenths": 10}


def read_hassil(
    document: dict[Any, Any], language: str, upstream: dict[Any, Any] | None = None, is_home_assistant: bool = False
) -> Domain:
    """`upstream` is the part of `document` that Home Assistant ships. A user's sentences are preferred to its own."""
    check_keys(document, _TOP_KEYS)
    upstream = upstream or {}
    implicit_lists = _HOME_ASSISTANT_LISTS if is_home_assistant else ()
    lists: dict[Any, Any] = {make_text(name, name): {make_text("values", name): []} for name in implicit_lists}
    shared = _SharedDefinitions(document, lists | mapping_at(document, "lists"), language)
    for name in (upstream_lists := mapping_at(upstream, "lists")):
        shared.checked_entry_ids.update(map(id, list_at(mapping_at(upstream_lists, name), "values", (Text, dict))))
    sentences: list[Sentence] = []
    intents, responses = mapping_at(document, "intents"), mapping_at(document, "responses")
    for intent in intents:
        check_keys(mapping_at(intents, intent), ("data",))
        before = len(sentences)
        upstream_ids = set(map(id, list_at(mapping_at(mapping_at(upstream, "intents"), intent), "data", dict)))
        for block in list_at(mapping_at(intents, intent), "data", dict):
            check_keys(block, _BLOCK_KEYS)
            scope = _Scope(block, shared)
            fixed = plain_value(mapping_at(block, "slots"))
            if "inferred_domain" in block:
                fixed.setdefault("domain", plain_value(block["inferred_domain"]))
            condition = scope.condition.restrict_to_caller().to_json()
            response_key = text_at(block, "response") if block.get("response") else "default"
            response = _get_response(mapping_at(mapping_at(responses, "intents"), intent), response_key)
            is_preferred = bool(upstream) and id(block) not in upstream_ids
            sentences += [
                Sentence(
                    scope.template(text), str(intent), text.source_location, fixed, condition, response, is_preferred
                )
                for text in list_at(block, "sentences")
            ]
        if len(sentences) == before:
            raise InputError(
                f"{intent.source_location}: the intent {str(intent)!r} has no sentences; "
                "put them under data: - sentences:"
            )
    skip_words = [str(words) for words in list_at(document, "skip_words")]
    rejection_response = _get_response(mapping_at(responses, "errors"), "no_intent")
    return Domain(language, sentences, skip_words, list(shared.written_phrases), rejection_response)


def _get_response(templates: dict[Any, Any], key: str) -> str | None:
    return str(text_at(templates, key)) if templates.get(key) else None


@dataclass
class _SharedDefinitions:
    """What the blocks of a document have in common."""

    document: dict[Any, Any]
    lists: dict[Any, Any]
    language: str
    cache: dict[Any, Any] = field(default_factory=dict)
    checked_entry_ids: set[int] = field(default_factory=set)  # and those that a user cannot correct
    written_phrases: dict[str, None] = field(default_factory=dict)


def read_list(document: dict[Any, Any], name: Text, language: str) -> ValueList:
    """One of the document's lists, with all of its values."""
    scope = _Scope({}, _SharedDefinitions(document, mapping_at(document, "lists"), language))
    return scope._list(tree.ListReference(str(name)), name.source_location)[0]


class _Scope:
    """Resolves the references of one block of sentences. Blocks share what comes out the same for them."""

    def __init__(self, block: dict[Any, Any], shared: _SharedDefinitions) -> None:
        self._rules = mapping_at(shared.document, "expansion_rules") | mapping_at(block, "expansion_rules")
        self._lists = shared.lists | mapping_at(block, "lists")
        required = plain_value(mapping_at(block, "requires_context"))
        if "name_domains" in block:
            required["domain"] = plain_value(block["name_domains"])
        self.condition = ContextCondition.parse(required, plain_value(mapping_at(block, "excludes_context")))
        self._language, self._definitions, self._shared = shared.language, shared, shared.cache
        self._resolved: dict[str, Rule] = {}
        self._resolved_lists: dict[str, tuple[ValueList, str]] = {}
        self._expanding: list[str] = []

    def template(self, text: Text) -> Template:
        try:
            if text not in self._shared:
                self._shared[text] = parse_sentence(text).expression
            return self._convert(self._shared[text], text.source_location)
        except (ParseError, ParseExpressionError, AssertionError, RecursionError) as error:
            raise InputError(
                f"{text.source_location}: cannot parse {text[:80]!r}; check that (), [], {{}} and <> are paired"
            ) from error

    def _convert(self, node: tree.Expression, source_location: str) -> Template:
        if isinstance(node, tree.TextChunk):
            return node.text
        if isinstance(node, tree.RuleReference):
            return self._rule(node.rule_name, source_location)
        if isinstance(node, tree.ListReference):
            if node.list_name not in self._resolved_lists:
                self._resolved_lists[node.list_name] = self._list(node, source_location)
            values, condition = self._resolved_lists[node.list_name]
            use = ListUse(values, None if node.is_capture else node.slot_name, condition)
            return Series((node.prefix or "", use, node.suffix or "")) if node.prefix or node.suffix else use
        assert isinstance(node, tree.Group)
        items = tuple(self._convert(item, source_location) for item in node.items)
        if isinstance(node, tree.Alternative):
            return Choice(items)
        return AnyOrder(items) if isinstance(node, tree.Permutation) else Series(items)

    def _rule(self, name: str, source_location: str) -> Rule:
        if name not in self._rules:
            raise InputError(
                f"{source_location}: the rule <{name}> is not under expansion_rules; "
                f"{format_suggestion(name, self._rules)}"
            )
        if name not in self._resolved:
            self._enter(f"<{name}>", source_location)
            body = self.template(text_at(self._rules, name))
            self._expanding.pop()
            self._resolved[name] = self._shared.setdefault((Rule, body), Rule(body))
        return self._resolved[name]

    def _enter(self, name: str, source_location: str) -> None:
        if name in self._expanding:
            circle = " -> ".join([*self._expanding[self._expanding.index(name) :], name])
            raise InputError(
                f"{source_location}: {name} calls itself ({circle}); write the repetitions out, as optional parts"
            )
        if len(self._expanding) >= templates.MAX_RULE_DEPTH:
            raise LimitError(f"{source_location}: rules may nest {templates.MAX_RULE_DEPTH} deep at most")
        self._expanding.append(name)

    def _list(self, reference: tree.ListReference, source_location: str) -> tuple[ValueList, str]:
        """The entries that meet the block's condition, and that condition for the lists that calls bring."""
        name = reference.list_name
        if limits := reference.get_inline_range():
            if limits not in self._shared:
                first, last, step = map(Decimal, limits)
                self._shared[limits] = ValueList(
                    name, self._numbers(first, last, step, source_location=source_location)
                )
            return self._shared[limits], ""
        if name not in self._lists:
            raise InputError(
                f"{source_location}: the list {{{name}}} is not under lists; "
                f"define it, or {format_suggestion(name, self._lists)}"
            )
        fields = mapping_at(self._lists, name)
        if "builtin" in fields:
            return self._shared.setdefault(id(self._lists[name]), read_builtin_list(name, fields, self._language)), ""
        check_keys(fields, ("values", "range", "wildcard", "builtin"))
        values = list_at(fields, "values", (Text, dict))
        contexts: list[dict[str, Any]] = [
            plain_value(mapping_at(value, "context")) if isinstance(value, dict) else {} for value in values
        ]
        condition = self.condition.restrict_to_list(self._get_supplied_keys(name, fields, contexts))
        indices = tuple(index for index, context in enumerate(contexts) if not condition.find_unmet_key(context))
        key = ValueList, id(self._lists[name]), indices
        if key not in self._shared:
            self._enter(f"{{{name}}}", source_location)
            self._check_values(name, values, contexts)
            selected = [values[index] for index in indices]
            self._shared[key] = ValueList(name, self._entries(fields, selected, place_of(self._lists, name)))
            self._expanding.pop()
        return self._shared[key], condition.to_json()

    def _get_supplied_keys(self, name: str, fields: dict[Any, Any], contexts: list[dict[str, Any]]) -> set[str]:
        """The context keys that this list must supply. Other lists of the sentence, or the caller, supply the rest."""
        keys = {key for context in contexts for key in context}
        if name == ENTITY_LIST:
            keys.update(ENTITY_KEYS)
        if "values" in fields and not contexts and name not in _HOME_ASSISTANT_LISTS[1:]:  # each call fills it
            keys |= {*self.condition.required, *self.condition.excluded} - {"area", *self.condition.slots}
        return keys

    def _check_values(self, name: str, values: list[Any], contexts: list[dict[str, Any]]) -> None:
        checked_ids = self._definitions.checked_entry_ids
        entries = [
            WrittenEntry(value if isinstance(value, Text) else text_at(value, "in"), *self._entry(value), str(context))
            for value, context in zip(values, contexts, strict=True)
            if id(value) not in checked_ids
        ]
        checked_ids.update(map(id, values))
        check_list_entries(name, entries, self._language)
        phrases = (str(own.text) for own in entries if isinstance(own.template, str) and own.value != own.text)
        self._definitions.written_phrases |= dict.fromkeys(phrases)

    def _entries(
        self, fields: dict[Any, Any], values: list[Any], source_location: str
    ) -> list[tuple[Template, Any]] | None:
        if "values" in fields:
            return [self._entry(value) for value in values]
        if limits := mapping_at(fields, "range"):
            check_keys(limits, _RANGE_KEYS)
            first, last = (_number(text_at(limits, key)) for key in ("from", "to"))
            step, scale = (
                _number(text_at(limits, key)) if key in limits else Decimal(1) for key in ("step", "multiplier")
            )
            fractions = text_at(limits, "fractions") if "fractions" in limits else None
            if fractions not in _FRACTIONS:
                raise InputError(f"{place_of(limits, 'fractions')}: fractions must be halves or tenths")
            return self._numbers(first, last, step, scale, _FRACTIONS[fractions], source_location=source_location)
        if parse_flag(fields.get("wildcard")):
            return None
        raise InputError(f"{source_location}: a list needs values:, range:, builtin: or wildcard: true")

    def _entry(self, value: Text | dict[Any, Any]) -> tuple[Template, Any]:
        if isinstance(value, Text):
            return (self.template(value), None) if is_template(value) else (str(value), str(value))
        check_keys(value, ("in", "out", "context", "metadata"))
        said, as_written = self._entry(text_at(value, "in"))
        return said, plain_value(value["out"]) if "out" in value else as_written

    def _numbers(
        self,
        first: Decimal,
        last: Decimal,
        step: Decimal,
        scale: Decimal | int = 1,
        parts: int = 1,
        *,
        source_location: str,
    ) -> list[tuple[Template, Any]]:
        if step <= 0 or last < first:
            raise InputError(f"{source_location}: a range must go up: from {first} to {last} by {step} holds no number")
        count = int((last - first) / step) + 1
        if count * parts > MAX_RANGE:
            raise LimitError(
                f"{source_location}: a range may hold {MAX_RANGE:,} numbers, not {count * parts:,}; "
                "use a step or a wildcard"
            )
        numbers = (first + index * step + Decimal(part) / parts for index in range(count) for part in range(parts))
        return templates.number_entries(numbers, self._language, scale)


def _number(text: Text) -> Decimal:
    try:
        if abs((number := Decimal(text)).adjusted()) < 15 and number.is_finite():
            return number
    except InvalidOperation:
        pass
    raise InputError(f"{text.source_location}: {str(text)!r} is not a number of 15 digits or fewer")
