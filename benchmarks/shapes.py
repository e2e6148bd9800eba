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
"""The shapes on which the constants of `dimred.metrics.groups` were chosen."""


def rotated(rng, X, dimensions):
    return X @ np.linalg.qr(rng.normal(size=(dimensions, X.shape[1]))).Q.T


def sphere(rng, n):
    X = rng.normal(size=(n, 3))
    return one(X / np.linalg.norm(X, axis=1, keepdims=True))


def torus(rng, n):
    around, tube = rng.uniform(0, 2 * np.pi, (2, n))
    radius = 3 + np.cos(tube)
    return one(np.c_[radius * np.cos(around), radius * np.sin(around), np.sin(tube)])


def helix(rng, n):
    angle = rng.uniform(0, 4 * np.pi, n)
    return one(np.c_[np.cos(angle), np.sin(angle), angle / 4] + 0.1 * rng.normal(size=(n, 3)))


def branches(rng, n):
    X = np.eye(3, 10)[rng.integers(3, size=n)] * rng.uniform(0, 12, (n, 1))
    return one(X + rng.normal(size=(n, 10)))


def three_factors(rng, n):
    return one(rotated(rng, rng.normal(size=(n, 3)) * [6, 4, 2], 60) + rng.normal(size=(n, 60)))


def hierarchy(rng, n):
    return mixture(rng, n, np.c_[simplex(3, 25, 3).repeat(2, axis=0), simplex(6, 7, 12)])


def random_covariances(rng, n):
    X, labels = mixture(rng, n, np.zeros((4, 8)))
    for label in range(4):
        X[labels == label] = rotated(rng, X[labels == label] * np.geomspace(2, 0.4, 8), 8)
    return X + simplex(4, 10, 8)[labels], labels


def heavy_tailed_clusters(rng, n):
    labels = np.arange(n) % 3
    return simplex(3, 12, 6)[labels] + rng.standard_t(4, (n, 6)), labels


def linked_rings(rng, n):
    angle, labels = rng.uniform(0, 2 * np.pi, n), np.arange(n) % 2
    X = np.c_[np.cos(angle) + labels, np.sin(angle) * labels, np.sin(angle) * (1 - labels)]
    return X + 0.05 * rng.normal(size=(n, 3)), labels


def cubes(rng, n):
    labels = np.arange(n) % 3
    return rng.uniform(size=(n, 4)) + 1.6 * np.eye(3, 4)[labels], labels


def cell_types(rng, n):
    labels = np.arange(n) % 5
    rates = 2 + 8 * (np.arange(40) // 8 == labels[:, None])
    return np.log1p(rng.poisson(rates)), labels


def binary_profiles(rng, n):
    labels = np.arange(n) % 3
    chances = np.where(np.arange(45) // 15 == labels[:, None], 0.85, 0.15)
    return (rng.uniform(size=(n, 45)) < chances).astype(float), labels


def ball_in_a_shell(rng, n):
    labels = (np.arange(n) % 3 > 0).astype(int)
    return 5 * sphere(rng, n)[0] * labels[:, None] + 0.4 * rng.normal(size=(n, 3)), labels


UNSEEN = {
    "Gaussian in 2 dimensions": lambda rng, n: one(rng.normal(size=(n, 2)) * [3, 1]),
    "heavy tails": lambda rng, n: one(rng.normal(size=(n, 8)) / np.sqrt(rng.chisquare(3, (n, 1)))),
    "exponential": lambda rng, n: one(rng.exponential(size=(n, 3))),
    "uniform cube": lambda rng, n: one(rng.uniform(size=(n, 6))),
    "proportions": lambda rng, n: one(rng.dirichlet(np.ones(12), n)),
    "Poisson counts": lambda rng, n: one(np.log1p(rng.poisson(1.5, (n, 30)))),
    "three factors in noise": three_factors,
    "S curve": lambda rng, n: one(datasets.make_s_curve(n, noise=0.05, random_state=seed(rng))[0]),
    "sphere": sphere,
    "torus": torus,
    "noisy helix": helix,
    "three branches": branches,
    "two clusters, 6 SD apart": lambda rng, n: mixture(rng, n, simplex(2, 6, 20)),
    "3 x 3 grid, 7 SD apart": lambda rng, n: mixture(rng, n, 7 * np.indices((3, 3)).reshape(2, 9).T),
    "sizes 60, 25, 10 and 5%": lambda rng, n: mixture(rng, n, simplex(4, 7, 15), [60, 25, 10, 5]),
    "ten clusters in 50 dimensions": lambda rng, n: mixture(rng, n, simplex(10, 9, 50)),
    "three pairs of clusters": hierarchy,
    "random covariances": random_covariances,
    "heavy-tailed clusters": heavy_tailed_clusters,
    "linked rings": linked_rings,
    "three cubes": cubes,
    "five cell types": cell_types,
    "binary profiles": binary_profiles,
    "ball in a shell": ball_in_a_shell,
}
"""Written after the constants were fixed, so these give the error rates to expect on new data."""
