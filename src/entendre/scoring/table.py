"""Scores as tables on standard output."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.table import Column, Table

from entendre.runtime.terminal import TerminalConsole
from entendre.scoring.comparison import Difference
from entendre.scoring.scores import Scores


def print_scores(scores: Scores, title: str = "", *, by_concept: bool = False) -> None:
    """Print each metric with its interval and its edits, and on request a table of the concepts."""
    rows = []
    for name, measure in scores.measures.items():
        edits = [str(count) for count in measure.edits.values()] if "error_rate" in name else []
        rows.append([_label(name), f"{100 * measure.value:.2f}", _interval(measure.interval), *edits])
    heading = f"{title}{': ' * bool(title)}{scores.utterances} utterances"
    print_table([heading, "%", "95% interval", "sub", "ins", "del", "of"], rows)
    if by_concept and scores.concepts:
        rows = [
            [name, *map(str, vars(concept).values()), f"{100 * concept.f1:.2f}"]
            for name, concept in scores.concepts.items()
        ]
        print_table(["concept", "expected", "found", "right name", "right value", "F1 %"], rows)


def print_groups(scores: Scores, key: str) -> None:
    """Print the main metrics of each "speaker" or "channel"."""
    metrics = [name for name in scores.measures if "_with" not in name]
    rows = [
        [
            name or "(not stated)",
            str(group["utterances"]),
            *(f"{100 * group[m]:.2f}" if m in group else "" for m in metrics),
        ]
        for name, group in scores.group_by(key).items()
    ]
    print_table([key, "utterances", *(f"{_label(name)} %" for name in metrics)], rows)


def print_comparison(differences: Mapping[str, Difference]) -> None:
    """Print the second system's metrics against the first's."""
    rows = []
    for name, gap in differences.items():
        rates = f"{100 * gap.first:.2f}", f"{100 * gap.second:.2f}", f"{100 * (gap.second - gap.first):+.2f}"
        rows.append([_label(name), *rates, _interval(gap.interval), f"{gap.p_value:.3f}"])
    print_table(["", "baseline %", "this %", "change", "95% interval", "p"], rows)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print labels on the left and figures on the right, with nothing cut or read as markup."""
    figures = (Column(heading, justify="right") for heading in headings[1:])
    table = Table(headings[0], *figures, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*row)
    TerminalConsole(width=1000).print(table, end="\n")


def _label(metric: str) -> str:
    return metric.replace("slu_f1", "SLU-F1").replace("_rate", "").replace("f1", "F1").replace("_", " ")


def _interval(interval: tuple[float, float]) -> str:
    return f"{100 * interval[0]:.1f} to {100 * interval[1]:.1f}"
