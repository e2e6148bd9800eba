from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgba_array

from dimred.figures.palette import DISTINCT, MISSING, class_colors, drawing_order

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]])


def least_difference(colors, vision):
    rgb = to_rgba_array(colors)[:, :3]
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    x, y, z = np.cbrt(TO_XYZ @ np.clip(VISION[vision] @ linear.T, 0, 1))
    lab = np.c_[116 * y, 500 * (x - y), 200 * (y - z)]
    return min(np.linalg.norm(a - b) for a, b in combinations(lab, 2))


@pytest.mark.parametrize("vision", VISION)
def test_the_first_colours_stay_apart_under_colour_blindness(vision):
    assert least_difference([*DISTINCT, MISSING], vision) > 15


def test_that_measure_tells_that_red_and_green_merge():
    assert least_difference(["#d62728", "#2ca02c"], "deutan") < 15


def test_a_class_keeps_its_own_colour_however_many_follow():
    assert class_colors(300)[:12] == class_colors(12)
    assert len(set(class_colors(300))) == 300


def test_the_drawing_order_is_a_fixed_shuffle():
    order = drawing_order(1000)
    assert sorted(order) == list(range(1000))
    assert (order == drawing_order(1000)).all()
    assert abs(np.corrcoef(order, np.arange(1000))[0, 1]) < 0.1
