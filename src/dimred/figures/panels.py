"""From the keys of a figure's panels, and the results, to their charts."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dimred.advice.choose import GLOBAL, LOCAL, rank
from dimred.advice.comparison.record import load_comparison
from dimred.advice.scores import all_scores
from dimred.advice.titles import family
from dimred.common.errors import UserError, suggest
from dimred.common.text import count, listing
from dimred.config.panel_runs import keys_of, value_text
from dimred.config.panels import Panel, PanelSpec, check_components
from dimred.figures import palette
from dimred.figures.charts import components, critical_difference, fidelity, scores
from dimred.figures.charts.scatter import Look
from dimred.figures.coloring import Coloring, by_label, under_one_key, with_palette
from dimred.figures.keys import SOLID, Entry, LineColors
from dimred.figures.plot import Axis, Chart, Columns
from dimred.figures.series import summarize
from dimred.figures.study import Study
from dimred.figures.views import HOLDOUT, coloring_of, styled, view_of, with_held_out, with_seed
from dimred.preprocessing.dataset import Prepared
from dimred.store.results import Results
from dimred.store.runs import Run

_OWN_SPACES = (
    " Each variant's map is compared with that variant's own data; `score_in` gives them a common one."
)


@dataclass(frozen=True, eq=False)
class Choice:
    """A panel with its finished runs: exactly one for a map, loadings or a Shepard diagram."""

    panel: Panel
    study: Study
    """That of the first run."""
    runs: list[Run]
    color: str | None

    @property
    def spec(self) -> PanelSpec:
        return self.panel.spec

    @cached_property
    def data(self) -> Prepared:
        """The samples of a map. The held-out ones are among them if the panel tells them from the others."""
        data, spec = self.study.results.all_features(self.runs[0]), self.spec
        columns = [self.color, spec.shape, *(spec.highlight if isinstance(spec.highlight, Mapping) else ())]
        return with_held_out(data) if HOLDOUT in columns else data

    @property
    def run_title(self) -> str:
        title = self.study.title_of(self.runs[0])
        return with_seed(title, self.runs[0]) if "seed" in self.panel.wanted else title

    @property
    def data_title(self) -> str:
        """The data set and the values of its axes, as far as all the runs share them."""
        first, *others = map(keys_of, self.runs)
        shared = {
            key: value for key, value in first.items() if all(keys.get(key) == value for keys in others)
        }
        axes = [f"{key[5:]} {value_text(value)}" for key, value in shared.items() if key.startswith("data_")]
        return ", ".join([shared["dataset"], *axes]) if "dataset" in shared else ""


def make_charts(
    results: Results,
    panels: Sequence[Panel],
    color: str | None = None,
    own: Mapping[str, str] | None = None,
    figure: str = "",
) -> list[Chart]:
    """The charts of one figure, in which a class or a line has one colour, from `own` if it is there.

    `color` is for the maps that choose none. `figure` is its place in the config, for messages.
    """
    studies = {run.dataset: Study(results, run.dataset) for run in results.runs}
    choices, colorings, charts, line_colors = [], {}, [], LineColors(own=own)
    for number, panel in enumerate(panels):
        with _blaming(figure, number):
            name = panel.spec.color or color
            choices.append(choice := _choose(results, studies, panel, name))
            if panel.spec.plot == "map":
                data = choice.data
                colorings[number] = coloring_of(data, choice.runs[0], name) if name else by_label(data)
    colorings = dict(zip(colorings, _under_shared_keys(list(colorings.values())), strict=True))
    is_one_dataset = len({choice.data_title for choice in choices if choice.data_title}) < 2
    is_one_map = len({choices[number].runs[0] for number in colorings}) < 2
    for number, choice in enumerate(choices):
        with _blaming(figure, number):
            if number in colorings:
                chart = _map(choice, with_palette(colorings[number], own or {}), is_one_map)
            else:
                chart = _plot(choice, line_colors)
        title = ": ".join(filter(None, ["" if is_one_dataset else choice.data_title, chart.title]))
        title = (title or choice.data_title) if choice.spec.title is None else choice.spec.title
        is_new_data = choice.data_title and not (number and is_one_dataset)
        caption = f"{choice.data_title}: {chart.caption}" if is_new_data else chart.caption
        x, y = _relabelled(chart.x, choice.spec.x_label), _relabelled(chart.y, choice.spec.y_label)
        charts.append(_with_dataset(replace(chart, title=title, x=x, y=y, caption=caption), choice.runs))
    known = dict.fromkeys([*(name for each in colorings.values() for name in each.names), *line_colors.names])
    for name in (name for name in own or {} if name not in known):
        hint = suggest(name, known) if known else "Nothing here is coloured by class."
        raise UserError(f"{figure}{'.' * bool(figure)}palette: there is no class or line {name!r}. {hint}")
    return charts


def _relabelled(axis: Axis, label: str | None) -> Axis:
    return axis if label is None else replace(axis, label=label)


@contextmanager
def _blaming(figure: str, number: int) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{figure}.panels[{number}]: {error}" if figure else str(error)) from None


def _choose(results: Results, studies: Mapping[str, Study], panel: Panel, color: str | None) -> Choice:
    runs = panel.runs(results.runs)
    finished = [run for run in runs if run.status == "ok"]
    if not finished and not panel.is_recommended:
        raise UserError(f"its run is {runs[0].status}: {runs[0].outcome.reason}")
    study = studies[(finished or runs)[0].dataset]
    if panel.is_recommended:
        finished = [_recommended(study, panel, finished)]
    elif panel.spec.plot in ("map", "loadings", "shepard"):
        setting = replace(study.setting_of(finished[0]), runs=finished)
        ranked_by = (each.score for each in study.rankings if each.settings[0].first.k == setting.first.k)
        finished = [setting.representative(next(ranked_by, study.score))]
    return Choice(panel, study, finished, color)


def _recommended(study: Study, panel: Panel, allowed: Sequence[Run]) -> Run:
    if not study.rankings:
        raise UserError(f"no run of {study.name} finished with scores, so none is recommended.")
    ks = [ranking.settings[0].first.k for ranking in study.rankings]
    if (k := panel.wanted.get("k", ks[0])) not in ks:
        raise UserError(f"no run of {study.name} has k = {k}. Choose from: {listing(sorted(set(ks)))}.")
    ranking = study.rankings[ks.index(k)]
    score = {"local": LOCAL, "global": GLOBAL}.get(str(panel.spec.recommended), ranking.score)
    best = (ranking.contenders(score) or ranking.ranked)[0]
    return replace(best, runs=[run for run in best.runs if run in allowed] or best.runs).representative(
        ranking.score
    )


def _under_shared_keys(colorings: list[Coloring]) -> list[Coloring]:
    """Columns of one name get one key, also across data sets, if they hold numbers or share a class."""
    found: dict[int, Coloring] = {}
    for number, coloring in enumerate(colorings):
        if number not in found:
            alike = [i for i, other in enumerate(colorings) if i == number or _are_alike(coloring, other)]
            found |= zip(alike, under_one_key([colorings[i] for i in alike]), strict=True)
    return [found[number] for number in range(len(colorings))]


def _are_alike(first: Coloring, second: Coloring) -> bool:
    have_scales = first.scale and second.scale and first.scale.dates == second.scale.dates
    return first.title == second.title and bool(have_scales or set(first.names) & set(second.names))


def _map(choice: Choice, coloring: Coloring, is_only_map: bool) -> Chart:
    (run,), spec, data = choice.runs, choice.spec, choice.data
    check_components(spec.components, run.k)
    look = styled(data, coloring, spec)
    title = choice.run_title
    if coloring.title in data.feature_names:
        title = coloring.title if is_only_map else f"{coloring.title} on {title}"
    shown = [number - 1 for number in spec.components or (1, 2)[: run.k]]
    view = view_of(run, look, title, shown, ticks=True)

    def source_data() -> Columns:
        return {"id": data.ids} | dict(zip("xyz", view.points.T, strict=False)) | _look_columns(look)

    caption = f"{with_seed(choice.study.title_of(run), run)}, {len(data.ids):,} samples"
    caption += f", coloured by {coloring.title}" * bool(coloring.title)
    caption += f", with marker shapes by {spec.shape}" * bool(spec.shape)
    if look.highlighted is not None:
        caption += f", with {count(int(look.highlighted.sum()), 'sample')} highlighted"
    return replace(view.chart(), caption=f"{caption}.", source_data=source_data)


def _look_columns(look: Look) -> Columns:
    coloring = look.coloring
    columns = {"color_by": np.full(len(coloring.values), coloring.title, object)}
    columns["color"] = coloring.cells if coloring.title else np.full(len(coloring.values), np.nan)
    if look.shapes:
        columns["shape"] = look.shapes.cells
    return columns if look.highlighted is None else columns | {"highlighted": look.highlighted.astype(object)}


def _plot(choice: Choice, colors: LineColors) -> Chart:
    spec, study, run = choice.spec, choice.study, choice.runs[0]
    match spec.plot:
        case "scores":
            known, y = all_scores(study.results), spec.y or study.score
            chart = scores.scores(summarize(choice.runs, spec.x or "", y, known), colors)
            is_relative = y in known and known[y].needs is None and _have_own_spaces(choice.runs)
            return replace(chart, caption=chart.caption + _OWN_SPACES * is_relative)
        case "scree":
            return components.scree_of(study)
        case "loadings":
            check_components(spec.components, run.k)
            return components.loadings_of(study, run, max(spec.components, default=1) - 1, spec.top)
        case "shepard":
            return fidelity.shepard(_scored([run])[0], choice.run_title)
        case "rnx":
            return _rnx(study, _scored(choice.runs), colors)
    return _critical_difference(study.results, choice.panel)


def _have_own_spaces(runs: Sequence[Run]) -> bool:
    """Whether variants of one data set were scored in different spaces."""
    spaces: dict[object, set[object]] = {}
    for run in (run for run in runs if run.variant_of):
        spaces.setdefault((run.variant_of, run.variant.get("seed")), set()).add(run.scored_in)
    return any(len(own) > 1 for own in spaces.values())


def _scored(runs: Sequence[Run]) -> list[Run]:
    if found := [run for run in runs if LOCAL in run.scores]:
        return found
    raise UserError("this plot needs scores, and the data has too few samples for them.")


def _rnx(study: Study, runs: Sequence[Run], colors: LineColors) -> Chart:
    """Every setting, or the best of each method where they are more than the colours."""
    settings = [
        replace(setting, runs=[run for run in setting.runs if run in runs])
        for setting in dict.fromkeys(map(study.setting_of, runs))
    ]
    if len(settings) > len(palette.DISTINCT):
        ranked = rank(settings, study.score) or settings
        settings = list({family(setting.first): setting for setting in reversed(ranked)}.values())[::-1]
    titles = study.titles_among(settings)
    return fidelity.rnx({Entry(titles[each], colors[titles[each]], SOLID): each for each in settings})


def _critical_difference(results: Results, panel: Panel) -> Chart:
    if not (tables := list(load_comparison(results.root).tables)):
        raise UserError("these results have no comparison of several data sets.")
    for key, value in ({"score": panel.spec.score, "selection": panel.spec.selection} | panel.wanted).items():
        known = dict.fromkeys(getattr(table, key) for table in tables)
        if value is not None and value not in known:
            raise UserError(f"{key}: the comparison has no table for {value}. Choose from: {listing(known)}.")
        tables = [table for table in tables if value in (None, getattr(table, key))]
    return critical_difference.diagram(tables[0], all_scores(results)[tables[0].score].title)


def _with_dataset(chart: Chart, runs: Sequence[Run]) -> Chart:
    """Its source data begins with the data set's name, if it shows only one."""
    variants, entries = {run.dataset for run in runs}, {keys_of(run)["dataset"] for run in runs}
    name = next((min(names) for names in (variants, entries) if len(names) == 1), "")

    def source_data() -> Columns:
        columns = chart.source_data()
        return {"dataset": np.full(len(columns["x"]), name, object), **columns}

    return replace(chart, source_data=source_data)
