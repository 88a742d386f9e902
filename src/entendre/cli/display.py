"""Showing results and sentences to a person, with the slots picked out."""

from collections.abc import Iterable
from itertools import cycle

from rich.text import Text

from entendre.records import Result
from entendre.runtime.terminal import TerminalConsole
from entendre.text.tags import Token

console = TerminalConsole(soft_wrap=True)
_COLOURS = ("cyan", "magenta", "green", "yellow", "blue")


def print_result(result: Result) -> None:
    sentence, values, searched = Text(result.text or "(no speech)"), Text(), 0
    for slot, colour in zip(result.slots, cycle(_COLOURS)):
        if slot.heard and (found := result.text.find(slot.heard, searched)) >= 0:
            searched = found + len(slot.heard)
            sentence.stylize(f"bold underline {colour}", found, searched)
        values.append(f"  {slot.name}=", "dim").append(str(slot.value), colour)
    when = "" if result.start is None else f" [{result.start:.1f}-{result.end:.1f} s]"
    when += "" if result.channel is None else f" channel {result.channel}"
    console.print(Text.assemble((f"{result.id}{when}  ", "dim"), sentence))
    if result.intent or result.slots:
        console.print(
            Text.assemble("    ", (result.intent or "", "bold"), values, (f"  ({result.confidence:.2f})", "dim"))
        )
    if result.dialogue_state and result.dialogue_state.missing_slots:
        console.print(Text(f"    missing: {', '.join(result.dialogue_state.missing_slots)}", "dim"))
    if result.rejection_reason:
        console.print(Text(f"    rejected: {result.rejection_reason}", "dim"))
    for command in result.additional_commands:
        print_result(command)


def print_sentence(tokens: Iterable[Token]) -> None:
    """A sentence of a domain, with brackets around its slots."""
    line, inside = Text(" "), 0
    for token in tokens:
        if isinstance(token, str):
            line.append(f" {'[' * (inside == 1)}{token or '…'}", "cyan" if inside else "")
            inside += bool(inside)
        elif token.kind == "open":
            inside = 1
        elif token.kind == "close":
            line.append("]" * (inside > 1), "cyan")
            inside = 0
        elif token.kind == "intent":
            line.append(f"  -> {token.name}", "dim")
    console.print(line)
