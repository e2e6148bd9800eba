"""What the report says about each data set."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, TypeVar
from urllib.parse import urlsplit

import numpy as np

from dimred.advice.record import Recommendation, load_advice
from dimred.advice.scores import all_scores
from dimred.common.text import count
from dimred.metrics.catalogue import Score
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.space import Space
from dimred.report.paragraph import Paragraph, describe
from dimred.report.run_list import Entry, leading_scores, list_entries
from dimred.report.words import distance_name
from dimred.store.results import Results
from dimred.store.runs import Run

T = TypeVar("T")

_EUCLIDEAN = "Samples were compared by Euclidean distance."


@dataclass(frozen=True)
class Part:
    """A data set without axes, or one variant of a data set with axes."""

    name: str
    entries: list[Entry]
    recommendations: list[Recommendation]
    """The one that was chosen among the most runs comes first."""
    facts: list[str]
    """The data and its space in a few words each."""
    account: dict[str, tuple[str, ...]]
    """Under headings: what was read and prepared, how the space was made, and what the data is like."""
    paragraph: Paragraph | None
    """None if no run finished."""

    @property
    def finished(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.run.status == "ok"]

    @property
    def replicates(self) -> list[list[Entry]]:
        return grouped(self.finished, lambda entry: entry.samples)

    def id_of(self, path: str) -> str:
        return next(entry.id for entry in self.entries if entry.run.path == path)


@dataclass(frozen=True)
class Dataset:
    """One entry of the config's `datasets`. Its variants share a card and a table."""

    name: str
    source: str
    parts: list[Part]
    scores: dict[str, Score]
    """Those that its runs have. The `leading` ones come first."""
    leading: list[str]

    @property
    def entries(self) -> list[Entry]:
        return [entry for part in self.parts for entry in part.entries]

    @property
    def axes(self) -> list[str]:
        """The table's columns for the data's axes."""
        return list(self.parts[0].entries[0].axes)

    @property
    def tally(self) -> Counter[str]:
        runs = (entry.run for entry in self.entries)
        return Counter("control" if run.control and not run.failure else run.status for run in runs)


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def list_datasets(results: Results, provenance: dict[str, Any]) -> Iterator[Dataset]:
    """In the config's order."""
    advice = {each.name: each for each in load_advice(results.root).datasets}
    scores = all_scores(results)

    def part_of(runs: list[Run]) -> Part:
        name, finished = runs[0].dataset, [run for run in runs if run.status == "ok"]
        if not finished:
            return Part(name, list_entries(runs, [], scores), [], [], {}, None)
        found, notes = (advice[name].recommendations, advice[name].notes) if name in advice else ((), ())
        compared = Counter(run.k for run in finished if not run.control)
        ordered = sorted(found, key=lambda each: (-compared[each.k], abs(each.k - 2)))
        data, space = results.data(name), results.space(name)
        paragraph = describe(results, runs, ordered, provenance)
        account = {
            "What was read and prepared": data.summary,
            "How samples are compared": (_EUCLIDEAN,) * (space.distance == "euclidean") + space.summary,
            "What the data is like": notes,
        }
        entries = list_entries(runs, ordered, scores)
        return Part(name, entries, ordered, list(_facts(data, space)), account, paragraph)

    for name, spec in results.config["datasets"].items():
        if runs := [run for run in results.runs if (run.variant_of or run.dataset) == name]:
            parts = [part_of(own) for own in grouped(runs, lambda run: run.dataset)]
            present = {column for run in runs for column in run.scores if column in scores}
            leading = leading_scores(present, [each for part in parts for each in part.recommendations])
            columns = [*leading, *(column for column in scores if column in present)]
            yield Dataset(name, _source(spec), parts, {column: scores[column] for column in columns}, leading)


def _facts(data: Prepared, space: Space) -> Iterator[str]:
    yield count(len(data.ids), "sample")
    if data.held_out:
        yield f"{len(data.held_out.ids):,} more held out"
    yield "a distance matrix" if space.metric == "precomputed" else count(data.X.shape[1], "feature")
    if space.components:
        yield f"denoised to {count(space.components, 'principal component')}"
    if space.correction:
        yield f"corrected for {data.batch}"
    if space.distance not in ("euclidean", "precomputed"):
        yield f"{distance_name(space.distance)} distance"


def _source(spec: dict[str, Any]) -> str:
    """Of an address only the host and the file, since the rest may hold a password or a token."""
    if spec["url"]:
        address = urlsplit(spec["url"])
        return f"{PurePath(address.path).name} from {address.hostname}"
    if spec["path"]:
        return ", ".join(PurePath(path).name for path in np.atleast_1d(spec["path"]))
    if spec["openml"]:
        return f"OpenML data set {spec['openml']}"
    if spec["builtin"]:
        return f"scikit-learn's {spec['builtin']}"
    return f"generator {spec['generator']}, seed {', '.join(map(str, np.atleast_1d(spec['seed'])))}"
