import math

import pytest
from defusedxml import ElementTree

from entendre.training.line_chart import LineChart


def find_markers(points):
    svg = ElementTree.fromstring(LineChart("a < b", "Loss", points).render_svg())
    return [(float(circle.get("cx")), float(circle.get("cy"))) for circle in svg.iterfind("{*}circle")]


def test_points_are_plotted_in_proportion():
    assert find_markers({0: 4.0, 1: 1.0, 2: 0.0}) == [(64, 26), (257, 179), (450, 230)]


@pytest.mark.parametrize(("points", "count"), [({}, 0), ({1: 2.0}, 1), ({1: math.nan, 2: 0.0, 3: math.inf}, 1)])
def test_degenerate_curves_are_rendered(points, count):
    assert len(find_markers(points)) == count
