import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pytest

from dimred.figures.coloring import by_metadata, by_numbers, by_point_score, under_one_key
from dimred.preprocessing.dataset import Prepared

DAYS = [date(2007, 11, 1) + timedelta(7 * week) for week in range(50)]


def coloring(name, cells):
    column = np.array(cells, object if isinstance(cells[0], str) else float)
    return by_metadata(Prepared(None, column, "id", None, {name: column}), name)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y-%m-%dT00:00:00Z"])
def test_many_dates_get_a_scale_in_their_order(form):
    found = coloring("laid", [*(day.strftime(form) for day in DAYS), ""])
    assert found.scale.dates
    np.testing.assert_array_equal(found.values, [*((day - date(1970, 1, 1)).days for day in DAYS), np.nan])
    assert found.cells.tolist() == [*map(str, DAYS), ""]


def test_few_or_ambiguous_dates_are_classes():
    assert len(coloring("run", [str(day) for day in DAYS[:3]]).names) == 3
    assert len(coloring("run", [f"{i}/{13 - i}/2020" for i in range(1, 13)]).names) == 12


@pytest.mark.parametrize(
    ("name", "numbers", "are_classes"),
    [
        ("k24", [*range(24)] * 5, True),
        ("seurat_clusters", [*range(0, 300, 3)] * 5, True),
        ("year", [2007, 2008, 2009] * 5, True),
        ("age", [*range(1, 40)] * 5, False),
        ("cluster_size", [*range(1, 40)] * 5, False),
        ("flipper", [*range(170, 230)] * 5, False),
        ("reads", [3, 14, 15, 92, 65, 35, 89, 79], False),
        ("share", [0.5, 1] * 5, False),
    ],
)
def test_whole_numbers_are_classes_only_where_they_name_groups(name, numbers, are_classes):
    found = coloring(name, [*numbers, np.nan])
    assert (found.scale is None) == are_classes
    assert found.missing.tolist() == [False] * len(numbers) + [True]
    if are_classes:
        assert found.cells[:-1].tolist() == list(map(str, numbers))


def test_one_key_gives_a_value_one_colour():
    first, second = under_one_key([coloring("c", ["a", "b"]), coloring("c", ["b", "c"])])
    assert first == second and first.values[1] == second.values[0]
    scores = [by_point_score("local_continuity", np.array(values)) for values in ([0.99, 1], [0.5, 0.8])]
    assert {(each.scale.low, each.scale.high) for each in under_one_key(scores)} == {(0.5, 1)}


def test_the_rules_need_no_matplotlib():
    script = "import sys, dimred.figures.coloring; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("highest", [0, 2])
def test_a_count_of_zero_is_grey_and_a_high_one_is_red(highest):
    zero, high = by_numbers("gene", np.array([0.0, highest]), counts=True).rgba(np.arange(2))[:, :3]
    assert np.ptp(zero) == 0
    assert (high[0] - high[1] > 0.3) == bool(highest)
