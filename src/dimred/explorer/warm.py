"""The fork server imports this module, and so loads every method's compiled code before the first fit."""

import signal

import numpy as np

import dimred.explorer.processes  # noqa: F401
from dimred.methods import MODULES, get_method
from dimred.methods.graph import build_graph
from dimred.metrics.groups import find_groups
from dimred.metrics.scorer import Scorer
from dimred.numerics.parallel import threads

signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends this without a traceback

with threads(1):  # threads do not survive a fork
    X = np.random.default_rng(0).uniform(size=(100, 3))
    for method in map(get_method, MODULES):
        settings = method.settings(k=2)
        fit = method.run(X, settings, 0, build_graph(X, method.graph(settings)) if method.graph else None)
    Scorer(X, np.arange(len(X)) % 2).score(fit.embedding)
    find_groups(X, fit.embedding)
