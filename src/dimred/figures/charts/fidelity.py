"""What an embedding keeps: distances (Shepard), neighbours (R_NX), and one against the other."""

from collections.abc import Mapping, Sequence

import numpy as np

from dimred.advice.choose import GLOBAL, LOCAL, pareto_front
from dimred.advice.ranking import Ranking
from dimred.advice.setting import Setting
from dimred.advice.titles import family
from dimred.figures import style
from dimred.figures.charts.scores import score_axis
from dimred.figures.keys import DASHED, SOLID, Entry, Legend, LineColors
from dimred.figures.plot import Axis, Chart, Columns, Plot
from dimred.figures.study import spaced
from dimred.figures.tags import name_places
from dimred.metrics.catalogue import SCORES
from dimred.store.runs import Run

MOST_NAMED = 8
_SHEPARD_BINS, _MANY_PAIRS = 12, 1000


def shepard(run: Run, title: str) -> Chart:
    arrays = run.score_arrays()
    x, y = arrays["shepard_data"], arrays["shepard_embedding"]
    many = len(x) > _MANY_PAIRS

    def draw(plot: Plot) -> None:
        size, alpha = np.clip(22 / np.sqrt(len(x)), 0.5, 1.1), np.clip(13 / np.sqrt(len(x)), 0.25, 0.7)
        plot.canvas.dots(plot.at(x, y), style.MUTED, size, alpha=alpha, raster=many)
        if many:
            bins = np.array_split(np.argsort(x, kind="stable"), _SHEPARD_BINS)
            plot.line([np.median(x[i]) for i in bins], [np.median(y[i]) for i in bins], style.CONTRAST)

    return Chart(
        title,
        Axis(0, 1.04 * x.max() or 1, "Distance in the data"),
        Axis(0, 1.04 * y.max() or 1, "Distance in the map"),
        draw,
        (Legend((Entry("running median", style.CONTRAST, SOLID),)),) if many else (),
        f"Distance in the map against distance in the data, for {len(x):,} pairs of samples. A narrow "
        "rising band means that distances can be read from the map.",
        lambda: {"x": x, "y": y},
        note=f"{SCORES[GLOBAL].title} {run.scores[GLOBAL]:.2f}" if GLOBAL in run.scores else "",
    )


def rnx(settings: Mapping[Entry, Setting], title: str = "Neighbours kept") -> Chart:
    """A curve per setting, with its entry in the key."""
    curves = {}
    for entry, setting in settings.items():
        arrays = [run.score_arrays() for run in setting.runs]
        sizes = arrays[0]["rnx_sizes"]
        values = np.array([np.interp(sizes, each["rnx_sizes"], each["rnx"]) for each in arrays])
        curves[entry] = sizes, values.mean(axis=0), values.std(axis=0, ddof=int(len(values) > 1))

    def draw(plot: Plot) -> None:
        for entry, (sizes, mean, sd) in reversed(curves.items()):
            plot.band(sizes, mean - sd, mean + sd, entry.color)
            plot.line(sizes, mean, entry.color, 1.0, entry.marker == DASHED, entry.name)

    def source_data() -> Columns:
        names = np.array([entry.name for entry in curves], object).repeat(
            [len(c[0]) for c in curves.values()]
        )
        x, y, sd = map(np.concatenate, zip(*curves.values(), strict=True))
        return {"series": names, "x": x, "y": y, "y_sd": sd}

    columns = source_data()
    return Chart(
        title,
        Axis(1, max(2, columns["x"].max()), "Neighbourhood size", log=True),
        Axis(min(0, (columns["y"] - columns["y_sd"]).min()), 1.02, "Neighbours kept (R_NX)"),
        draw,
        (Legend(tuple(curves)),),
        "The share of each sample's nearest neighbours that the map keeps (R_NX), for neighbourhoods of "
        "every size: 0 is chance and 1 is perfect."
        + " Bands reach one standard deviation over seeds."
        * bool(columns["y_sd"].any()),
        source_data,
    )


def trade_off(ranking: Ranking, colors: LineColors, title: str) -> Chart:
    """A few settings are all named. Of many, those on the Pareto front get a number."""
    settings = [setting for setting in ranking.settings if setting.has(GLOBAL)]
    front, titles = pareto_front(settings), dict(ranking.titles)
    if not ranking.no_choice:
        titles[ranking.ranked[0]] += ", recommended"
    tags = {setting: titles[setting] for setting in [*front, *settings]}
    methods = dict.fromkeys(family(setting.first) for setting in settings)
    entries = [Entry(name, colors[name]) for name in methods]
    if len(front) > 1:
        entries.append(Entry("Pareto front", style.RULE, DASHED))
    caption = (
        "Each setting's mean over seeds, with whiskers of one standard deviation. Higher and further right "
        "is better. The Pareto front joins the settings that no other beats on both scores."
    )
    if len(settings) > MOST_NAMED:
        settings = _without_worst(settings, front)
        tags = {setting: str(number) for number, setting in enumerate(spaced(front, MOST_NAMED), start=1)}
        entries += [Entry(f"{number}: {titles[setting]}", style.INK, "") for setting, number in tags.items()]
        caption += " The worst quarter by each score is left out."
    x, y, dx, dy = np.array(
        [(s.mean(GLOBAL), s.mean(LOCAL), s.sd(GLOBAL) or 0, s.sd(LOCAL) or 0) for s in settings]
    ).T

    def draw(plot: Plot) -> None:
        shades, places = [colors[family(setting.first)] for setting in settings], plot.at(x, y)
        plot.line(
            [s.mean(GLOBAL) for s in front], [s.mean(LOCAL) for s in front], style.RULE, 0.7, dashed=True
        )
        plot.whiskers(plot.at(x - dx, y), plot.at(x + dx, y), shades)
        plot.whiskers(plot.at(x, y - dy), plot.at(x, y + dy), shades)
        plot.canvas.dots(places, shades, 1.8, edge="white")
        name_places(plot, list(tags.values()), places[[settings.index(setting) for setting in tags]], places)

    across = score_axis(x, dx, f"{SCORES[GLOBAL].title} (global)")
    return Chart(
        title,
        across,
        score_axis(y, dy, f"{SCORES[LOCAL].title} (local)"),
        draw,
        (Legend(tuple(entries)),),
        caption,
    )


def _without_worst(settings: Sequence[Setting], front: Sequence[Setting]) -> list[Setting]:
    least = {score: np.quantile([s.mean(score) for s in settings], 0.25) for score in (LOCAL, GLOBAL)}
    return [s for s in settings if s in front or all(s.mean(score) >= least[score] for score in least)]
