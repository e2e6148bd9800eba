import numpy as np
import pytest

from dimred.methods.edges import Edges
from dimred.methods.umap.descent import partner_table
from dimred.methods.umap.forces import GROUP, move


def plain_steps(ahead, partners, slots, crowd, picks, a, b, push, rate):
    y = ahead.astype(float)
    for step, slot in enumerate(slots):
        apart = y - ahead[:, partners[:, slot].ravel()]
        d2 = np.square(apart).sum(axis=0) + 1e-12
        y += 2 * rate * np.clip(-2 * a * b * d2 ** (b - 1) / (1 + a * d2**b) * apart, -4, 4)
        for firsts in picks[:, step].T:
            apart = y - crowd[:, (firsts[:, None] + np.arange(GROUP)).ravel()]
            d2 = np.square(apart).sum(axis=0)
            y += rate * np.clip(2 * b * push / ((1e-3 + d2) * (1 + a * d2**b)) * apart, -4, 4)
    return y


@pytest.mark.parametrize(("k", "a", "b"), [(1, 1.93, 0.79), (2, 1.58, 0.9), (7, 0.11, 1.93)])
def test_an_epoch_takes_the_gradient_steps_of_the_definition(k, a, b):
    rng, n, push, rate = np.random.default_rng(k), 3 * GROUP, 1 + k / 4, 1e-3
    ahead, before, crowd = rng.normal(size=(3, k, n)).astype("f4")
    partners = rng.integers(n, size=(3, 6, GROUP), dtype=np.uint32)
    plan = partners, np.array([4, 1]), crowd, rng.integers(n - GROUP, size=(3, 2, 5)), a, b, push, rate
    after, (by_point, further) = before.copy(), np.zeros((2, n, k + k % 2), "f4")
    by_point[:, :k] = ahead.T

    move(by_point, after, further, *plan, 0.5, slice(0, 3))

    errors = abs(after - plain_steps(ahead, *plan)) / rate
    assert np.quantile(errors, 0.99) < 0.03 and errors.mean() < 2e-3 * np.mean(abs(after - ahead) / rate)
    np.testing.assert_allclose(further.T[:k], after + 0.5 * (after - before), atol=1e-5)


def test_a_neighbour_fills_slots_in_proportion_to_its_weight():
    rng, n, degree = np.random.default_rng(0), 200, 9
    weights = rng.random((n, degree), dtype=np.float32)
    columns = np.tile(np.arange(degree, dtype=np.uint32), n)
    table = partner_table(Edges(degree * np.arange(n + 1), columns, weights.ravel()), 1000, rng)
    rows = table.swapaxes(1, 2).reshape(-1, table.shape[1])[:n]
    errors = (rows[:, :, None] == np.arange(degree)).sum(axis=1) - rows.shape[1] * weights / weights.sum(1)[
        :, None
    ]
    assert abs(errors).max() < 1 and abs(errors.mean(axis=0)).max() < 0.1
