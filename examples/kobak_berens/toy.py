"""The data and the KNC score of Kobak and Berens (2019), figure 1."""

import numpy as np

FEATURES, TYPES_PER_CLASS, CLASS_SHIFT = 50, 5, 20
SIZES, TYPE_SHIFTS = (2000, 1000, 100), (4, 10, 10)
"""Of the types in each of the three classes."""
NEAREST_MEANS = 4


def cells(rng):
    """15 types in 3 classes, in unit Gaussian noise. Each type and each class has an axis of its own."""
    types = np.arange(len(SIZES) * TYPES_PER_CLASS).repeat(np.repeat(SIZES, TYPES_PER_CLASS))
    classes, rows = types // TYPES_PER_CLASS, np.arange(len(types))
    X = rng.normal(size=(len(types), FEATURES))
    X[rows, types] += np.take(TYPE_SHIFTS, classes)
    X[rows, types.max() + 1 + classes] += CLASS_SHIFT
    letters = np.take(["A", "B", "C"], classes)
    names = [f"{letter}{number % TYPES_PER_CLASS + 1}" for letter, number in zip(letters, types, strict=True)]
    return {"X": X, "label": names, "class": letters}


def knc(X, Y, labels):
    """The share of each type's four nearest types, by their means, that the map keeps."""

    def nearest_types(points):
        means = np.array([points[labels == label].mean(axis=0) for label in np.unique(labels)])
        distances = np.linalg.norm(means[:, None] - means, axis=2)
        return np.argsort(distances, axis=1)[:, 1 : NEAREST_MEANS + 1]

    kept = [len(set(a) & set(b)) for a, b in zip(nearest_types(X), nearest_types(Y), strict=True)]
    return np.mean(kept) / NEAREST_MEANS
