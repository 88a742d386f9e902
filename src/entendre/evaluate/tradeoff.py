"""False accepts against false rejects over the thresholds: the detection error tradeoff (DET) curve."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from entendre.corpus import Row
from entendre.records import Result
from entendre.scoring import Conventions
from entendre.scoring.intervals import wilson
from entendre.scoring.utterance import score_utterance
from entendre.training.line_chart import Axes, choose_ticks

THRESHOLDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_COLOURS = ("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#7f7f7f")


@dataclass(frozen=True)
class OperatingPoint:
    """The outcome counts at one threshold."""

    threshold: float
    out_of_domain: int  # rows that expect no intent
    in_domain: int  # rows that expect a command
    false_accepts: int  # rows outside the domain that gave a command
    false_rejects: int  # rows inside it that gave none
    wrong_commands: int  # rows inside it that gave another intent or other slots

    def compute_rates(self) -> dict[str, float | None]:
        """A rate is None if no row can give it."""
        return {name: count / total if total else None for name, (count, total) in self._get_fractions().items()}

    def to_dict(self) -> dict[str, Any]:
        intervals = {name: list(wilson(*fraction)) for name, fraction in self._get_fractions().items() if fraction[1]}
        return asdict(self) | self.compute_rates() | {"intervals": intervals}

    def _get_fractions(self) -> dict[str, tuple[int, int]]:
        return {
            "false_accept_rate": (self.false_accepts, self.out_of_domain),
            "false_reject_rate": (self.false_rejects, self.in_domain),
            "wrong_command_rate": (self.wrong_commands, self.in_domain),
        }


def is_out_of_domain(row: Row) -> bool:
    return row.states_intent and row.intent is None


def is_in_domain(row: Row) -> bool:
    return bool(row.intent or (row.slots and not row.states_intent))


def measure_operating_point(
    threshold: float, outcomes: Iterable[tuple[Row, Result]], conventions: Conventions
) -> OperatingPoint:
    """A row with only a transcript counts on neither side."""
    pairs = list(outcomes)
    negatives = [result for row, result in pairs if is_out_of_domain(row)]
    positives = [(row, result) for row, result in pairs if is_in_domain(row)]
    accepted = [(row, result) for row, result in positives if result.intent]
    return OperatingPoint(
        threshold,
        out_of_domain=len(negatives),
        in_domain=len(positives),
        false_accepts=sum(bool(result.intent) for result in negatives),
        false_rejects=len(positives) - len(accepted),
        wrong_commands=sum(not _is_expected_command(row, result, conventions) for row, result in accepted),
    )


def _is_expected_command(row: Row, result: Result, conventions: Conventions) -> bool:
    return bool(score_utterance(row, result, conventions).counts["command_accuracy"].part)


def render_tradeoff_svg(curves: Mapping[str, Sequence[OperatingPoint]], threshold: float) -> str:
    """One line for each named curve, with a ring at `threshold`. A point's tooltip gives its values."""
    # At threshold 0 nearly every row is accepted, and that point would compress all the others.
    curves = {name: [own for own in points if own.threshold or not threshold] for name, points in curves.items()}
    percentages = {name: list(map(_to_percentages, points)) for name, points in curves.items()}
    x_values, y_values = zip((0.0, 0.0), *(pair for pairs in percentages.values() for pair in pairs), strict=True)
    axes = Axes(choose_ticks(x_values), choose_ticks(y_values))
    elements = []
    for index, (name, points) in enumerate(curves.items()):
        colour = _COLOURS[index % len(_COLOURS)]
        elements += [axes.render_line(percentages[name], colour), axes.render_key(name, index, colour)]
        for point, (x, y) in zip(points, percentages[name], strict=True):
            style = 'r="5" fill="white"' if point.threshold == threshold else f'r="2.5" fill="{colour}"'
            tooltip = f"{name}, threshold {point.threshold:g}: {x:.1f}% false accepts, {y:.1f}% false rejects"
            position = f'cx="{axes.to_left(x)}" cy="{axes.to_top(y)}"'
            elements.append(f'<circle {position} {style} stroke="{colour}"><title>{tooltip}</title></circle>')
    legend = f"One point for each threshold; the ring marks {threshold:g}"
    return axes.render_svg(elements, "false accepts (%)", "false rejects (%)", legend)


def _to_percentages(point: OperatingPoint) -> tuple[float, float]:
    return 100 * point.false_accepts / max(point.out_of_domain, 1), 100 * point.false_rejects / max(point.in_domain, 1)
