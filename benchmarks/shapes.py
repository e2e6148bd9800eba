"""Generated data with a known number of clusters, for benchmarks/groups.py.

A shape takes a generator and a number of points, and returns the points and each one's cluster.
Clusters have unit standard deviation unless a shape says otherwise.
"""

import numpy as np
from sklearn import datasets


def one(X):
    return X, np.zeros(len(X), int)


def mixture(rng, n, centres, shares=None, spreads=1.0):
    centres = np.asarray(centres, float)
    bounds = np.cumsum(shares or [1] * len(centres))
    labels = np.searchsorted(bounds / bounds[-1], (np.arange(n) + 0.5) / n)
    spreads = np.broadcast_to(spreads, len(centres))[labels, None]
    return centres[labels] + spreads * rng.normal(size=(n, centres.shape[1])), labels


def simplex(count, apart, dimensions):
    """Centres that are all equally far apart."""
    return np.eye(count, dimensions) * apart / np.sqrt(2)


def padded(X, dimensions):
    return np.pad(np.asarray(X, float), ((0, 0), (0, dimensions - len(X[0]))))


def seed(rng):
    return int(rng.integers(2**31))


def correlated_gaussian(rng, n):
    covariance = 0.8 ** np.abs(np.subtract.outer(np.arange(10), np.arange(10)))
    return one(rng.multivariate_normal(np.zeros(10), covariance, n))


def noisy_horseshoe(rng, n):
    angle = rng.uniform(0, 1.6 * np.pi, n)
    return one(padded(12 * np.c_[np.cos(angle), np.sin(angle)], 20) + rng.normal(size=(n, 20)))


def spiral(rng, n):
    angle = np.sqrt(rng.uniform(1, 16, n)) * np.pi
    return one(angle[:, None] * np.c_[np.cos(angle), np.sin(angle)])


def parallel_cigars(rng, n):
    X, labels = mixture(rng, n, padded([[0, 0], [0, 7]], 4))
    return X * [6, 1, 1, 1], labels


TUNED = {
    "correlated Gaussian": correlated_gaussian,
    "noise in 50 dimensions": lambda rng, n: one(rng.normal(size=(n, 50))),
    "uniform square": lambda rng, n: one(rng.uniform(size=(n, 2))),
    "log-normal": lambda rng, n: one(rng.lognormal(size=(n, 5))),
    "Swiss roll": lambda rng, n: one(datasets.make_swiss_roll(n, random_state=seed(rng))[0]),
    "line": lambda rng, n: one(rng.uniform(size=(n, 1)) * [1, 2, 3]),
    "spiral": spiral,
    "noisy horseshoe": noisy_horseshoe,
    "five-point answers": lambda rng, n: one(rng.binomial(4, 0.5, (n, 4)).astype(float)),
    "coin flips": lambda rng, n: one(rng.integers(2, size=(n, 15)).astype(float)),
    "circle": lambda rng, n: one(np.exp(2j * np.pi * rng.uniform(size=(n, 1))).view(float)),
    "three clusters in a row, 5.5 SD apart": lambda rng, n: mixture(rng, n, [[0, 0], [5.5, 0], [11, 0]]),
    "2 x 2 grid, 10 SD apart": lambda rng, n: mixture(
        rng, n, padded([[0, 0], [0, 10], [10, 0], [10, 10]], 5)
    ),
    "unequal densities": lambda rng, n: mixture(rng, n, simplex(3, 14, 10), spreads=[0.3, 1, 2.5]),
    "six clusters, 5 SD apart": lambda rng, n: mixture(rng, n, simplex(6, 5, 10)),
    "twenty clusters, 8 SD apart": lambda rng, n: mixture(rng, n, simplex(20, 8, 30)),
    "a group of 2%": lambda rng, n: mixture(rng, n, simplex(2, 8, 10), [98, 2]),
    "two rings": lambda rng, n: datasets.make_circles(n, noise=0.05, factor=0.4, random_state=seed(rng)),
    "two moons": lambda rng, n: datasets.make_moons(n, noise=0.08, random_state=seed(rng)),
    "parallel cigars": parallel_cigars,
    "three clusters in 100 dimensions": lambda rng, n: mixture(rng, n, simplex(3, 8, 100)),
}


def rotated(rng, X, dimensions):
    return X @ np.linalg.qr(rng.normal(size=(dimensions, X.shape[1]))).Q.T


def jittered(rng, X, noise):
    return X + noise * rng.normal(size=X.shape)


def banana(rng, n):
    X = rng.normal(size=(n, 5)) * [3, 1, 1, 1, 1]
    X[:, 1] += X[:, 0] ** 2 / 4
    return one(X)


def moebius_strip(rng, n):
    angle, across = rng.uniform(0, 2 * np.pi, n), rng.uniform(-0.5, 0.5, n)
    radius = 1 + across * np.cos(angle / 2)
    return one(np.c_[radius * np.cos(angle), radius * np.sin(angle), across * np.sin(angle / 2)])


def cross(rng, n):
    return one(jittered(rng, np.eye(2, 6)[rng.integers(2, size=n)] * rng.uniform(-8, 8, (n, 1)), 1))


def expression_gradient(rng, n):
    rates = 1 + 9 * np.exp(-8 * (rng.uniform(size=(n, 1)) - np.linspace(0, 1, 40)) ** 2)
    return one(np.log1p(rng.poisson(rates)))


def questionnaire(rng, n):
    answers = jittered(rng, rng.normal(size=(n, 2)).repeat(6, axis=1), 0.8)
    return one(np.clip(answers.round(), -2, 2))


def skewed_clusters(rng, n):
    labels = np.arange(n) % 4
    return simplex(4, 10, 7)[labels] + rng.gamma(2, 0.7, (n, 7)), labels


def stacked_discs(rng, n):
    X, labels = mixture(rng, n, padded([[0], [8], [16]], 3))
    return rotated(rng, X * [1, 3, 3], 12), labels


def rod_and_ball(rng, n):
    labels = (np.arange(n) % 3 == 0).astype(int)
    centres = np.where(labels[:, None], [0, 9], np.c_[rng.uniform(-10, 10, n), np.zeros(n)])
    return jittered(rng, padded(centres, 5), 1), labels


def two_sheets(rng, n):
    labels = np.arange(n) % 2
    x, y = rng.uniform(-1, 1, (2, n))
    return jittered(rng, np.c_[x, y, 0.3 * x**2 + 0.8 * labels], 0.04), labels


def topics(rng, n):
    labels = np.arange(n) % 6
    X = jittered(rng, rng.normal(size=(6, 64))[labels], 1)
    return X / np.linalg.norm(X, axis=1, keepdims=True), labels


def communities(rng, n):
    labels = np.arange(n) % 3
    abundances = rng.gamma(np.where(np.arange(24) % 3 == labels[:, None], 4, 0.4))
    return np.sqrt(abundances / abundances.sum(axis=1, keepdims=True)), labels


def populations(rng, n):
    labels = np.arange(n) % 4
    return rng.binomial(2, rng.beta(1.5, 1.5, (4, 150))[labels]).astype(float), labels


TUNED |= {
    "Gaussian with a falling spectrum": lambda rng, n: one(rng.normal(size=(n, 40)) / np.arange(1, 41)),
    "Laplace": lambda rng, n: one(rng.laplace(size=(n, 4))),
    "two Gaussians, 1.5 SD apart": lambda rng, n: one(mixture(rng, n, simplex(2, 1.5, 8))[0]),
    "core with a halo": lambda rng, n: one(mixture(rng, n, np.zeros((2, 3)), spreads=[1, 2.5])[0]),
    "uniform triangle": lambda rng, n: one(rng.dirichlet(np.ones(3), n)),
    "random walks": lambda rng, n: one(rng.normal(size=(n, 50)).cumsum(axis=1)),
    "banana": banana,
    "Moebius strip": moebius_strip,
    "cross": cross,
    "expression gradient": expression_gradient,
    "questionnaire": questionnaire,
    "five clusters on a circle, 7 SD apart": lambda rng, n: mixture(
        rng, n, padded(6 * np.exp(0.4j * np.pi * np.arange(5))[:, None].view(float), 4)
    ),
    "corners of a cube, 8 SD apart": lambda rng, n: mixture(
        rng, n, 8 * np.indices((2, 2, 2)).reshape(3, 8).T
    ),
    "sizes 70, 20, 7 and 3%": lambda rng, n: mixture(rng, n, simplex(4, 9, 25), [70, 20, 7, 3]),
    "a tight and a wide cluster": lambda rng, n: mixture(rng, n, simplex(2, 9, 4), spreads=[0.2, 2]),
    "fifteen clusters in 40 dimensions": lambda rng, n: mixture(rng, n, simplex(15, 10, 40)),
    "skewed clusters": skewed_clusters,
    "stacked discs": stacked_discs,
    "rod and ball": rod_and_ball,
    "two sheets": two_sheets,
    "six topics": topics,
    "three communities": communities,
    "four populations": populations,
    "noisy Swiss roll": lambda rng, n: one(datasets.make_swiss_roll(n, noise=0.5, random_state=seed(rng))[0]),
}
"""The shapes on which the design and the constants of `dimred.metrics.groups` were chosen."""


def turns(rng, n, share=1.0):
    """Points on the unit circle, or on a share of it."""
    return np.exp(2j * np.pi * share * rng.uniform(size=(n, 1))).view(float)


def sphere(rng, n, dimensions):
    X = rng.normal(size=(n, dimensions))
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def torus(rng, n):
    ring, tube = turns(rng, n), turns(rng, n)
    return one(np.c_[ring * (2.5 + tube[:, :1]), tube[:, 1]])


def saddle(rng, n):
    x, y = rng.uniform(-1, 1, (2, n))
    return one(jittered(rng, rotated(rng, np.c_[x, y, x * x - y * y], 8), 0.05))


def fork(rng, n):
    ends = np.array([[-10, 0, 0], [7, 7, 0], [7, -5, 5]])[rng.integers(3, size=n)]
    return one(jittered(rng, padded(ends * rng.uniform(size=(n, 1)), 10), 0.8))


def peaks(rng, n):
    place, height = rng.uniform(0.3, 0.7, (n, 1)), rng.uniform(1, 2, (n, 1))
    return one(jittered(rng, height * np.exp(-30 * (np.linspace(0, 1, 50) - place) ** 2), 0.05))


def two_kinds(first, second):
    """Alternate rows of two sets of points."""
    labels = np.arange(len(first)) % 2
    return np.where(labels[:, None], second, first), labels


def around(centres, offsets):
    labels = np.arange(len(offsets)) % len(centres)
    return np.asarray(centres)[labels] + offsets, labels


def tilted_ellipsoids(rng, n):
    X, labels = mixture(rng, n, np.zeros((4, 6)))
    for label in range(4):
        X[labels == label] = rotated(rng, X[labels == label] * [2, 1.5, 1, 1, 0.5, 0.5], 6)
    return X + simplex(4, 12, 6)[labels], labels


def cell_types(rng, n):
    labels = np.arange(n) % 5
    return np.log1p(rng.poisson(rng.lognormal(0.5, 0.9, (5, 80))[labels])), labels


def symptom_profiles(rng, n):
    labels = np.arange(n) % 3
    return (
        rng.uniform(size=(n, 45)) < np.where(np.arange(45) % 3 == labels[:, None], 0.8, 0.15)
    ) * 1.0, labels


def waveforms(rng, n):
    labels = np.arange(n) % 3
    phases = np.linspace(0, 2 * np.pi, 40) * (1 + labels[:, None]) + rng.normal(0, 0.3, (n, 1))
    return jittered(rng, np.sin(phases), 0.4), labels


def cone(rng, n):
    height = np.sqrt(rng.uniform(size=(n, 1)))
    return one(jittered(rng, np.c_[height * turns(rng, n), 2 * height], 0.03))


def growth_curves(rng, n):
    rate, middle = rng.uniform(0.5, 2, (n, 1)), rng.normal(0, 1, (n, 1))
    return one(jittered(rng, 1 / (1 + np.exp(-rate * (np.linspace(-5, 5, 30) - middle))), 0.03))


def body_sizes(rng, n):
    return one(np.exp(jittered(rng, 0.3 * rng.normal(size=(n, 1)) * np.linspace(0.5, 2, 8), 0.1)))


def admixture(rng, n):
    return one(rng.binomial(2, rng.dirichlet([2, 2, 2], n) @ rng.beta(1, 1, (3, 120))).astype(float))


def cell_cycle(rng, n):
    return one(np.log1p(rng.poisson(np.exp(1 + 0.6 * turns(rng, n) @ rng.normal(size=(2, 60))))))


def mixed_spectra(rng, n):
    pure = np.exp(-200 * (np.linspace(0, 1, 80) - rng.uniform(size=(4, 1))) ** 2)
    return one(jittered(rng, rng.dirichlet(np.ones(4), n) @ pure, 0.01))


def linked_rings(rng, n):
    first, second = padded(turns(rng, n), 3), padded(turns(rng, n), 3)[:, [0, 2, 1]] + [1, 0, 0]
    return two_kinds(jittered(rng, first, 0.12), jittered(rng, second, 0.12))


def species(rng, n):
    labels = np.arange(n) % 3
    sizes = 0.1 * rng.normal(size=(n, 1))
    return np.exp(jittered(rng, simplex(3, 0.5, 6)[labels] + sizes, 0.06)), labels


def gated_cells(rng, n):
    X, labels = mixture(rng, n, np.zeros((4, 8)), [45, 30, 15, 10])
    positive = np.eye(4).repeat(2, axis=1)[labels]
    return np.arcsinh(np.where(positive, np.exp(3 + 0.4 * X), X)), labels


def word_counts(rng, n):
    labels = np.arange(n) % 4
    return np.sqrt(rng.multinomial(80, rng.dirichlet(np.full(100, 0.2), 4)[labels])), labels


def voters(rng, n):
    X, labels = mixture(rng, n, np.zeros((2, 20)), [3, 2])
    return np.clip((X + 1.2 * (2 * labels[:, None] - 1) * rng.choice([-1, 1], 20)).round(), -2, 2), labels


UNSEEN = {
    "Student's t": lambda rng, n: one(rng.standard_t(3, (n, 6))),
    "exponential": lambda rng, n: one(rng.exponential(size=(n, 3))),
    "uniform box": lambda rng, n: one(rng.uniform(size=(n, 5)) * [5, 3, 2, 1, 1]),
    "sphere": lambda rng, n: one(sphere(rng, n, 3)),
    "S-curve": lambda rng, n: one(datasets.make_s_curve(n, noise=0.1, random_state=seed(rng))[0]),
    "three factors in 60 dimensions": lambda rng, n: one(
        jittered(rng, rng.normal(size=(n, 3)) @ rng.normal(size=(3, 60)), 1)
    ),
    "sparse counts": lambda rng, n: one(np.log1p(rng.negative_binomial(1, 0.5, (n, 30)))),
    "thick arc": lambda rng, n: one(jittered(rng, 5 * turns(rng, n, 0.5), 1)),
    "torus": torus,
    "saddle": saddle,
    "fork": fork,
    "shifting peaks": peaks,
    "two clusters, 6 SD apart": lambda rng, n: mixture(rng, n, simplex(2, 6, 3), [2, 1]),
    "four clusters, 6 SD apart": lambda rng, n: mixture(rng, n, simplex(4, 6, 15)),
    "3 x 3 grid, 8 SD apart": lambda rng, n: mixture(rng, n, 8 * np.indices((3, 3)).reshape(2, 9).T),
    "two pairs of clusters": lambda rng, n: mixture(
        rng, n, padded([[0, 0, 0], [0, 7, 0], [30, 0, 0], [30, 0, 7]], 8)
    ),
    "sizes 60, 35 and 5%": lambda rng, n: mixture(rng, n, simplex(3, 8, 12), [60, 35, 5]),
    "heavy-tailed clusters": lambda rng, n: around(simplex(3, 10, 5), rng.standard_t(5, (n, 5))),
    "ball in a shell": lambda rng, n: two_kinds(
        rng.normal(size=(n, 3)), jittered(rng, 8 * sphere(rng, n, 3), 0.4)
    ),
    "nested arcs": lambda rng, n: two_kinds(
        jittered(rng, 4 * turns(rng, n, 0.4), 0.4), jittered(rng, 8 * turns(rng, n, 0.4), 0.4)
    ),
    "tilted ellipsoids": tilted_ellipsoids,
    "five cell types": cell_types,
    "symptom profiles": symptom_profiles,
    "waveforms": waveforms,
    "cone": cone,
    "growth curves": growth_curves,
    "body sizes": body_sizes,
    "admixture": admixture,
    "cell cycle": cell_cycle,
    "mixed spectra": mixed_spectra,
    "cylinder": lambda rng, n: one(np.c_[turns(rng, n), rng.uniform(0, 4, n)]),
    "Gaussian in 2 dimensions": lambda rng, n: one(rng.normal(size=(n, 2)) * [3, 1]),
    "beta": lambda rng, n: one(rng.beta(2, 5, (n, 8))),
    "sphere in 20 dimensions": lambda rng, n: one(sphere(rng, n, 20)),
    "compositions": lambda rng, n: one(rng.dirichlet(np.full(12, 1.5), n)),
    "linked rings": linked_rings,
    "three species": species,
    "gated cells": gated_cells,
    "word counts": word_counts,
    "two parties": voters,
    "four squares": lambda rng, n: around(1.6 * np.indices((2, 2)).reshape(2, 4).T, rng.uniform(size=(n, 2))),
    "three balls": lambda rng, n: around(simplex(3, 2.6, 4), sphere(rng, n, 6)[:, :4]),
    "eight clusters, 7 SD apart": lambda rng, n: mixture(rng, n, simplex(8, 7, 20)),
    "two Laplace clusters": lambda rng, n: around(simplex(2, 10, 3), rng.laplace(size=(n, 3))),
    "three sizes and spreads": lambda rng, n: mixture(rng, n, simplex(3, 11, 6), [6, 3, 1], [1.5, 1, 0.5]),
}
"""They took no part in choosing the constants, so these give the error rates to expect on new data.

Whoever changes a constant after a look at these has to move them to `TUNED` and write new ones.
"""
