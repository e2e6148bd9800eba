import numpy as np
import pytest

from dimred.methods.tsne import optimizer
from dimred.methods.tsne.affinities import joint
from dimred.methods.tsne.optimizer import Schedule, descend


@pytest.mark.parametrize("k", [1, 2, 3])
@pytest.mark.parametrize("accelerate", [False, True])
def test_steps_equal_those_of_plain_numpy(accelerate, k):
    n, rng = 60, np.random.default_rng(0)
    indices = (np.arange(n)[:, None] + np.arange(1, 6)) % n
    conditional, p = rng.dirichlet(np.ones(5), n), np.zeros((n, n))
    np.put_along_axis(p, indices, conditional, axis=1)
    p = (p + p.T) / (2 * n)
    Y = np.cos(2 * np.pi * np.arange(n)[:, None] / n + np.arange(k)) + rng.normal(0, 0.01, (n, k))
    schedule = Schedule(np.array([4.0, 2, 1, 1, 1]), np.array([3.0, 6, 12, 12, 500]), 0.8, accelerate, True)
    found = [(Y[:, :k].copy(), Z) for Y, Z in descend(joint(indices, conditional), Y, schedule)]

    velocity, gains = 0, 1
    for step, (exaggeration, rate) in enumerate(zip(schedule.exaggerations, schedule.rates, strict=True)):
        offsets = Y[:, None] - Y
        w = 1 / (1 + (offsets**2).sum(axis=2)) - np.eye(n)
        gradient = 4 * np.einsum("ij,ijd->id", (exaggeration * p - w / w.sum()) * w, offsets)
        if accelerate:
            gains = np.where(gradient * velocity < 0, gains + 0.2, gains * 0.8)
            velocity = np.clip(0.8 * velocity - rate * gains * gradient, -5, 5)
            Y = Y * (1 + optimizer.SCALE_RATE[max(k, 2)] * max(0, -np.vdot(Y, gradient) / (4 * exaggeration)))
        else:
            velocity = 0.8 * velocity - rate * gradient
        Y = Y + velocity
        assert found[step][1] == pytest.approx(w.sum(), rel=1e-4)
        np.testing.assert_allclose(found[step + 1][0], Y, atol=1e-3)
