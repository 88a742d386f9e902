"""Line charts as SVG, for reports. A plotting library would add 100 MB to the base install."""

import base64
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from html import escape

import numpy as np

_WIDTH, _HEIGHT = 480, 290
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 450, 26, 230  # the plot area
_MAX_TICK_INTERVALS = 6


@dataclass(frozen=True)
class LineChart:
    x_label: str
    y_label: str
    points: Mapping[int, float]
    band: Mapping[int, tuple[float, float]] = field(default_factory=dict)  # shaded, from low to high
    baseline: float | None = None  # a dotted horizontal line
    x_notes: Mapping[int, str] = field(default_factory=dict)  # a second line of text under a tick
    legend: str = ""

    def render_data_url(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.render_svg().encode()).decode()}"

    def render_svg(self) -> str:
        points = {x: y for x, y in self.points.items() if math.isfinite(y)}
        y_values = [*points.values(), *(y for bounds in self.band.values() for y in bounds)]
        axes = Axes(choose_ticks(self.points, min_step=1), choose_ticks(y_values))
        to_left, to_top = axes.to_left, axes.to_top
        outline = [(x, low) for x, (low, _) in self.band.items()] + [(x, self.band[x][1]) for x in self.band][::-1]
        elements = [
            *(_render_text(self.x_notes.get(int(x), ""), to_left(x), _BOTTOM + 31) for x in axes.x_ticks),
            f'<polygon points="{axes.format_points(outline)}" fill="#1f77b4" opacity="0.2"/>',
            axes.render_line(points.items(), "#1f77b4"),
            *(f'<circle cx="{to_left(x)}" cy="{to_top(y)}" r="2.5" fill="#1f77b4"/>' for x, y in points.items()),
        ]
        if self.baseline is not None:
            elements.append(f'<path d="M{_LEFT} {to_top(self.baseline)}H{_RIGHT}" stroke="grey" stroke-dasharray="2"/>')
        return axes.render_svg(elements, self.x_label, self.y_label, self.legend)


@dataclass(frozen=True)
class Axes:
    """The plot area, which spans the ticks."""

    x_ticks: np.ndarray
    y_ticks: np.ndarray

    def to_left(self, x: float) -> float:
        return round(float(np.interp(x, self.x_ticks[[0, -1]], [_LEFT, _RIGHT])), 1)

    def to_top(self, y: float) -> float:
        return round(float(np.interp(y, self.y_ticks[[0, -1]], [_BOTTOM, _TOP])), 1)

    def format_points(self, pairs: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{self.to_left(x)},{self.to_top(y)}" for x, y in pairs)

    def render_line(self, pairs: Iterable[tuple[float, float]], colour: str) -> str:
        return f'<polyline points="{self.format_points(pairs)}" fill="none" stroke="{colour}" stroke-width="1.5"/>'

    def render_key(self, name: str, index: int, colour: str) -> str:
        """The name of line number `index`, in the top right corner."""
        return _render_text(name, _RIGHT - 4, _TOP + 15 * (index + 1), f'text-anchor="end" fill="{colour}"')

    def render_svg(self, elements: Iterable[str], x_label: str, y_label: str, legend: str) -> str:
        """The whole image: `elements` over the grid and the labels."""
        content = [
            f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="white"/>',
            *(f'<path d="M{_LEFT} {self.to_top(y)}H{_RIGHT}" stroke="#ddd"/>' for y in self.y_ticks),
            *(_render_text(f"{y:g}", _LEFT - 6, self.to_top(y) + 4, 'text-anchor="end"') for y in self.y_ticks),
            *(_render_text(f"{x:g}", self.to_left(x), _BOTTOM + 16) for x in self.x_ticks),
            _render_text(x_label, (_LEFT + _RIGHT) / 2, _HEIGHT - 10),
            _render_text(y_label, -(_TOP + _BOTTOM) / 2, 14, 'transform="rotate(-90)"'),
            _render_text(legend, (_LEFT + _RIGHT) / 2, 14),
            *elements,
        ]
        style = f'width="{_WIDTH}" height="{_HEIGHT}" font-family="sans-serif" font-size="12" text-anchor="middle"'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {style}>{"".join(content)}</svg>'


def _render_text(text: str, left: float, top: float, attributes: str = "") -> str:
    return f'<text x="{left}" y="{top}" {attributes}>{escape(text)}</text>'


def choose_ticks(values: Iterable[float], min_step: float = 0.0) -> np.ndarray:
    """At least two multiples of 1, 2 or 5 times a power of ten, which span `values`."""
    low, high = min(values, default=0.0), max(values, default=0.0)
    interval = max((high - low) / _MAX_TICK_INTERVALS, min_step) or 1.0
    magnitude = 10.0 ** math.floor(math.log10(interval))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= interval)
    first = math.floor(low / step)
    return step * np.arange(first, max(math.ceil(high / step), first + 1) + 1)
