"""What the page may ask of the server. Every answer is a series of events, most often of one."""

from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from typing import Any

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count
from dimred.explorer.fields import describe_methods, read_trial
from dimred.explorer.library import Library
from dimred.explorer.processes import run_apart
from dimred.explorer.snippets import config_snippets
from dimred.explorer.trial import Event
from dimred.explorer.workspace import Workspace
from dimred.numerics.arrays import Indices, dense
from dimred.preprocessing.blocks import Rows
from dimred.preprocessing.dataset import Prepared
from dimred.report.features import NO_FEATURES, about_features, no_features
from dimred.report.neighbors import neighbors_of, shown_points
from dimred.report.packing import pack, quantize
from dimred.report.samples import describe_samples

Events = Generator[Event, None, None]
Request = Mapping[str, Any]
"""All but the first name a `dataset` and its `version`. A `row` is a place among the rows that are drawn."""


class Api:
    def __init__(self, library: Library) -> None:
        self.library = library
        calls = (self.datasets, self.samples, self.feature, self.moments, self.neighbors, self.fit)
        self.calls: dict[str, Callable[[Request], Events]] = {call.__name__: call for call in calls}

    def datasets(self, request: Request) -> Events:
        offers = self.library.offers().values()
        yield {
            "datasets": [
                {"name": each.name, "version": each.version, "own": bool(each.entry)} for each in offers
            ]
        }

    def samples(self, request: Request) -> Events:
        workspace = self._workspace(request)
        data, whole, features = workspace.data, workspace.features, no_features(NO_FEATURES)
        if whole:
            note = f"The page offers all {count(len(whole.feature_names), 'feature')}."
            offered = {"names": whole.feature_names, "note": note, "dropped": whole.dropped_features}
            features = about_features(whole, data) | offered
        methods = describe_methods(data.X.shape, workspace.spec.distance)
        samples = describe_samples(request["dataset"], data, workspace.rows)
        samples |= {"features": features, "methods": methods}
        yield {"samples": pack(samples)}

    def feature(self, request: Request) -> Events:
        features, rows = self._features(request)
        values = dense(features.X[:, [request["index"]]])[rows, 0]
        yield {"feature": pack(quantize(values.astype(np.float64), 16))}

    def moments(self, request: Request) -> Events:
        features, rows = self._features(request)
        means, deviations = Rows(features.X, np.sort(rows[request["rows"]])).moments()
        yield {"moments": pack({"means": means, "variances": deviations**2})}

    def neighbors(self, request: Request) -> Events:
        workspace = self._workspace(request)
        space = workspace.space()
        points = shown_points(space.coordinates(workspace.data.X), space.metric, workspace.rows)
        yield {"neighbors": neighbors_of(points, np.array([request["row"]]))[0].tolist()}

    def fit(self, request: Request) -> Events:
        trial, workspace = read_trial(request["method"], request["values"]), self._workspace(request)
        snippets = config_snippets(self.library.config, self.library.offer(request["dataset"]), trial)
        with closing(run_apart(workspace, trial)) as events:
            for event in events:
                yield event | {"config": snippets} if "map" in event else event

    def _workspace(self, request: Request) -> Workspace:
        offer = self.library.offer(request["dataset"])
        if offer.version != request["version"]:
            raise UserError("The data set has changed, and is being read again.")
        return self.library.open(offer)

    def _features(self, request: Request) -> tuple[Prepared, Indices]:
        workspace = self._workspace(request)
        if workspace.features is None:
            raise UserError(NO_FEATURES)
        return workspace.features, workspace.rows
