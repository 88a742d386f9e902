"""Built-in types as nonterminals of an automaton."""

from typing import Any

from entendre.automaton import FILLERS, MAIN, Automaton, AutomatonBuilder
from entendre.domain.fields import text_at
from entendre.domain.templates import ValueList
from entendre.errors import InputError
from entendre.io.yaml_file import check_keys
from entendre.text.builtin_types import TypeSpec
from entendre.text.builtin_types.acceptor import AcceptorBuilder
from entendre.text.builtin_types.grammar import Alternation, Code
from entendre.text.builtin_types.type_rules import get_type_rules
from entendre.text.builtin_types.type_spec import CODE_TYPE_NAMES
from entendre.text.tags import SemanticTag

# Both break ties. Where either would fit, "ninety four" is one value and not two, and "at" belongs to the template.
_VALUE_WEIGHT = -0.05
_PREFIX_WEIGHT = -0.1


def read_builtin_list(name: str, fields: dict[Any, Any], language: str) -> ValueList:
    """Read the definition `{builtin: digits, length: 4}` from a YAML file."""
    check_keys(fields, ("builtin", "length"))
    texts = {key: text_at(fields, key) for key in fields}
    try:
        type_spec = TypeSpec.from_dict(texts)
        get_type_rules(language).get_type(type_spec)
    except InputError as error:
        raise InputError(f"{texts['builtin'].source_location}: the list {{{name}}}: {error}") from error
    return ValueList(name, [], builtin=type_spec)


def get_builtin_vocabulary(automaton: Automaton, language: str) -> set[str]:
    """The words of the built-in types that `automaton` uses."""
    type_specs = (TypeSpec.from_tag(SemanticTag("type", name)) for name in automaton.get_tag_names("type"))
    return {word for type_spec in type_specs for word in compile_builtin_type(type_spec, language).get_words()}


def compile_builtin_type(type_spec: TypeSpec, language: str) -> Automaton:
    """An automaton whose sentences are the spoken values of one type. Its `FILLERS` nonterminal is empty."""
    builder = AutomatonBuilder()
    define_builtin_type(builder, builder.entry(MAIN), type_spec, language)
    return builder.build()


def define_builtin_type(builder: AutomatonBuilder, entry: int, type_spec: TypeSpec, language: str) -> None:
    """Let the nonterminal that starts at `entry` read one value, followed by the tag that names its type."""
    rules = get_type_rules(language)
    acceptor = AcceptorBuilder()
    start, end = builder.state(), builder.state()
    builder.arc(entry, None, start)
    prefix = acceptor.compile_node(rules.get_rule(f"{type_spec.name}_prefix"))
    _copy_acceptor(builder, acceptor, prefix, entry, start, _PREFIX_WEIGHT)
    if type_spec.length:
        _add_fixed_length_code(builder, acceptor, type_spec.name, rules.get_code(type_spec), start, end)
    elif type_spec.name in CODE_TYPE_NAMES:
        groups = rules.get_code(type_spec).groups
        _copy_acceptor(builder, acceptor, acceptor.compile_node(Alternation([*groups.values()])), start, end)
        builder.arc(end, None, start)
    else:
        _copy_acceptor(builder, acceptor, acceptor.compile_node(rules.get_type(type_spec)), start, end)
    builder.finish(builder.arc(end, type_spec.to_tag(), weight=_VALUE_WEIGHT))


def _add_fixed_length_code(
    builder: AutomatonBuilder, acceptor: AcceptorBuilder, type_name: str, code: Code, start: int, end: int
) -> None:
    """One state for each count of characters. A deterministic acceptor would need one for each set of counts."""
    states = [start, *(builder.state() for _ in range(code.max_length - 1)), end]
    for length, group in code.groups.items():
        nonterminal = f"type {start} {type_name} {length}"
        group_start, group_end = builder.entry(nonterminal), builder.state()
        _copy_acceptor(builder, acceptor, acceptor.compile_node(group), group_start, group_end)
        builder.finish(group_end)
        for source, target in zip(states, states[length:], strict=False):
            builder.call(source, nonterminal, target)


def _copy_acceptor(
    builder: AutomatonBuilder, acceptor: AcceptorBuilder, root: int, start: int, end: int, final_weight: float = 0.0
) -> None:
    """Add the acceptor's paths from `start` to `end`, with optional fillers between their words."""
    states = {root: start}
    pending = [root]
    while pending:
        source = pending.pop()
        is_final, arcs = acceptor.states[source]
        if is_final:
            builder.arc(states[source], None, end, final_weight)
        if arcs:
            builder.call(states[source], FILLERS, states[source])
        for word, target in arcs:
            if target not in states:
                states[target] = builder.state()
                pending.append(target)
            builder.arc(states[source], word, states[target])
