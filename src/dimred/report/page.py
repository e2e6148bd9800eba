"""`report.html`: one file that holds everything it shows."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from dimred.advice.record import Recommendation, load_advice
from dimred.common.files import read_json
from dimred.metrics.catalogue import Score
from dimred.preprocessing.dataset import Prepared
from dimred.report.gallery import gather
from dimred.report.paragraph import Paragraph, describe
from dimred.report.payload import bytes_per_point, pack_run, pack_samples, shown_rows, to_json
from dimred.report.privacy import folder_remover
from dimred.report.runs import Entry, compared_scores, first_pair, list_entries
from dimred.report.templates import PLOTLY, render
from dimred.store.results import Results

PAGE_BYTES = 24_000_000
"""What mail servers commonly accept. The maps show as many points as fit."""
FIGURE_BYTES = 6_000_000
LEAST_POINTS = 200
"""Per map, even if very many runs then make the page larger."""
_BYTES_PER_BLOCK = 350
"""What a run or a data set takes besides its points."""


@dataclass(frozen=True)
class Part:
    """What the report says about one data set."""

    name: str
    id: str
    source: str
    entries: list[Entry]
    scores: dict[str, Score]
    recommendations: list[Recommendation]
    """The one chosen among the most runs comes first."""
    notes: tuple[str, ...]
    data: Prepared | None
    """None, like `paragraph`, if no run finished."""
    paragraph: Paragraph | None

    @property
    def tally(self) -> Counter[str]:
        runs = (entry.run for entry in self.entries)
        return Counter("control" if run.control and not run.failure else run.status for run in runs)

    def id_of(self, path: str) -> str:
        return next(entry.id for entry in self.entries if entry.run.path == path)

    @property
    def finished(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.run.status == "ok"]


def build_report(results: Results, folders: dict[str, str]) -> str:
    """`folders` names each data set's folder of figures."""
    provenance, hide_folders = read_json(results.root / "provenance.json"), folder_remover(results)
    parts, figures = list(_parts(results, provenance)), results.root / "figures"
    own, *standard = gather([figures, *(figures / folder for folder in folders.values())], FIGURE_BYTES)
    page = render(
        "report.html.j2",
        hide_folders,
        parts=parts,
        total=sum((part.tally for part in parts), Counter()),
        own_figures=own,
        figures=dict(zip(folders, standard, strict=True)),
        provenance=provenance,
        catalogue=to_json({"datasets": [_for_menus(part, hide_folders) for part in parts]}),
        plotly=PLOTLY.read_text("utf-8"),
    )
    head, tail = page.split("<!-- points -->", 1)
    blocks = _blocks(parts, PAGE_BYTES - len(page.encode()))
    scripts = (f'<script type="application/json" id="{id_}">{to_json(data)}</script>' for id_, data in blocks)
    return "\n".join([head, *scripts, tail])


def _parts(results: Results, provenance: dict[str, Any]) -> Iterator[Part]:
    advice = {each.name: each for each in load_advice(results.root).datasets}
    for position, (name, spec) in enumerate(results.config["datasets"].items()):
        if not (runs := {run: number for number, run in enumerate(results.runs) if run.dataset == name}):
            continue
        finished = [run for run in runs if run.status == "ok"]
        found, notes = (advice[name].recommendations, advice[name].notes) if name in advice else ((), ())
        rivals = Counter(run.k for run in finished if not run.control)
        ordered = sorted(found, key=lambda each: (-rivals[each.k], abs(each.k - 2)))
        data = results.data(name) if finished else None
        paragraph = describe(data, spec, finished, found, provenance) if data else None
        yield Part(
            name,
            f"samples-{position}",
            _source(spec),
            list_entries(runs, found),
            compared_scores(finished),
            ordered,
            notes,
            data,
            paragraph,
        )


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
    return f"generated {spec['generator']}, seed {spec['seed']}"


def _for_menus(part: Part, hide_folders: Callable[[str], str]) -> dict[str, Any]:
    return {
        "id": part.id,
        "n": len(part.data.ids) if part.data else 0,
        "runs": [entry.for_menus(hide_folders) for entry in part.finished],
        "start": first_pair(part.finished, next(iter(part.recommendations), None)),
    }


def _blocks(parts: list[Part], room: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """The samples of each data set and the points of each run, by their id in the page."""
    drawn, costs = [], []
    for part in parts:
        if part.data:
            runs = [entry.run for entry in part.finished]
            rows = shown_rows(part.data, runs[0])
            drawn.append((part, part.data, rows))
            costs.append(bytes_per_point(part.data, runs, rows))
    room -= _BYTES_PER_BLOCK * sum(1 + len(part.finished) for part in parts)
    limit = point_limit([len(rows) for *_, rows in drawn], costs, room)
    for part, data, rows in drawn:
        yield part.id, pack_samples(data, rows[-limit:])
        yield from ((entry.id, pack_run(entry.run, rows[-limit:])) for entry in part.finished)


def point_limit(sizes: list[int], costs: list[float], room: float) -> int:
    """The most points per map with which data sets of these sizes and costs per point fit into `room`."""

    def weight(limit: int) -> float:
        return float(np.minimum(sizes, limit) @ costs)

    return LEAST_POINTS + bisect_right(range(LEAST_POINTS + 1, max(sizes, default=0) + 1), room, key=weight)
