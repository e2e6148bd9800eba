"""Standard figures of what the embeddings keep: the trade-off, Shepard diagrams and t-SNE's descent."""

from collections.abc import Iterator

import numpy as np

from dimred.advice import wording
from dimred.advice.choose import GLOBAL, LOCAL, OVERALL, pareto_front, ranking_key
from dimred.advice.recommend import Ranking
from dimred.advice.setting import Setting, recipe
from dimred.figures import palette, style
from dimred.figures.keys import add_legend
from dimred.figures.picture import Picture
from dimred.figures.plot import Plot, Scale, chart_row, for_scores
from dimred.figures.sheet import Box, Sheet
from dimred.figures.study import Study, best_of_each_method, new_sheet, sample_note, spaced
from dimred.methods import MODULES
from dimred.methods.naming import method_title

_MOST_RANKINGS, _MOST_DIAGRAMS, _MOST_NAMED = 3, 5, 8
_SHEPARD_BINS = 12


def trade_off(study: Study) -> Iterator[Picture]:
    """The main ranking, and the next ones that have something to choose."""
    rankings = [each for each in study.rankings if each is study.rankings[0] or len(each.settings) > 1]
    rankings = [each for each in rankings if each.ranked[0].has(GLOBAL)][:_MOST_RANKINGS]
    if not rankings:
        return
    present = dict.fromkeys(setting.first.method for each in rankings for setting in each.settings)
    methods = list(dict.fromkeys([*MODULES, *present]))
    colors, sheet = dict(zip(methods, palette.class_colors(len(methods)), strict=True)), new_sheet()
    entries = {method_title(method): colors[method] for method in present}
    for each in rankings:
        _, k, distance = ranking_key(each.settings[0])
        where = f"k = {k}" + f", {distance} distance" * (distance != "euclidean")
        titles = [f"Local against global structure, {where}", f"Neighbours kept, {where}"]
        left, right = chart_row(sheet, titles, 46, [1.25, 1])
        _front(sheet, left, each, colors)
        entries |= _rnx_curves(sheet, right, each, colors)
    add_legend(sheet, entries.items())
    caption = (
        "Left: each setting's mean over seeds, with whiskers of one standard deviation. Higher and further "
        "right is better; the dashed line joins the settings that no other beats on both. Right: the share "
        "of neighbours kept beyond chance (R_NX) at each neighbourhood size, for each method's best setting."
    )
    if any(len(each.settings) > _MOST_NAMED for each in rankings):
        caption += f" Among more than {_MOST_NAMED} settings, the worst quarter by each score is left out."
    yield Picture("trade_off", "Local against global structure", caption, sheet)


def _front(sheet: Sheet, box: Box, among: Ranking, colors: dict[str, str]) -> None:
    """A few settings are all named. Of many, those on the front get a number, and a line below the panel."""
    rivals, best = (
        [setting for setting in among.settings if setting.has(GLOBAL)],
        pareto_front(among.settings),
    )
    if many := len(rivals) > _MOST_NAMED:
        floors = {score: np.quantile([s.mean(score) for s in rivals], 0.25) for score in (LOCAL, GLOBAL)}
        rivals = [s for s in rivals if s in best or all(s.mean(score) >= floors[score] for score in floors)]
    x, y, dx, dy = np.array(
        [(s.mean(GLOBAL), s.mean(LOCAL), s.sd(GLOBAL) or 0, s.sd(LOCAL) or 0) for s in rivals]
    ).T
    plot = Plot(sheet, box, for_scores(x, dx), for_scores(y, dy))
    plot.axes("Distance correlation (global)", "Trustworthiness (local)")
    plot.line([s.mean(GLOBAL) for s in best], [s.mean(LOCAL) for s in best], style.RULE, 0.7, dashed=True)
    shades = [colors[setting.first.method] for setting in rivals]
    plot.whiskers(x, y, dx, 0, shades)
    plot.whiskers(x, y, 0, dy, shades)
    places, titles = plot.at(x, y), wording.titles(among.settings)
    titles[among.ranked[0]] += ", recommended" * (len(among.settings) > 1)
    sheet.dots(places, shades, 1.5 if many else 2.0, edge="white")
    names = {setting: titles[setting] for setting in [*best, *rivals]}
    if many:
        names = {setting: str(number) for number, setting in enumerate(spaced(best, _MOST_NAMED), start=1)}
        key = ";\n".join(f"{number}: {titles[setting]}" for setting, number in names.items())
        for line in style.wrap(key, style.SMALL, sheet.width - 2 * box.left, most=_MOST_NAMED):
            sheet.text(box.left, sheet.row(style.line_height(style.SMALL)).centre[1], line, style.SMALL)
        sheet.row(2)
    sheet.tags(box.inset(right=-2), [(name, places[rivals.index(s)]) for s, name in names.items()], places)


def _rnx_curves(sheet: Sheet, box: Box, among: Ranking, colors: dict[str, str]) -> dict[str, str]:
    """Returns the key's entries for the controls."""
    winner = among.ranked[0]
    controls = {
        "best setting, shuffled data": (among.controls.shuffled.get(recipe(winner.first)), style.MUTED),
        "random projection": (among.controls.projections.get(ranking_key(winner)), palette.MISSING),
    }
    curves: list[tuple[Setting, str]] = [(s, color) for s, color in controls.values() if s and s.has(OVERALL)]
    curves += [(setting, colors[setting.first.method]) for setting in reversed(best_of_each_method(among))]
    arrays = [setting.representative(among.score).score_arrays() for setting, _ in curves]
    largest, lowest = max(2, arrays[-1]["rnx_sizes"].max()), min(each["rnx"].min() for each in arrays)
    sizes = [1, 2, 5, 10, 20, 50] if largest < 100 else [10**power for power in range(8)]
    marks = [(size, f"{size:,}") for size in sizes if size <= largest]
    plot = Plot(sheet, box, Scale(1, largest, log=True, marks=marks), Scale(min(0, lowest), 1.02))
    plot.axes("Neighbourhood size", "R_NX")
    for each, (_, color) in zip(arrays, curves, strict=True):
        plot.line(each["rnx_sizes"], each["rnx"], color, 1.1)
    return {name: color for name, (setting, color) in controls.items() if setting}


def shepard(study: Study) -> Iterator[Picture]:
    if not study.rankings:
        return
    among, sheet = study.rankings[0], new_sheet()
    settings, titles = best_of_each_method(among)[:_MOST_DIAGRAMS], wording.titles(among.settings)
    boxes = chart_row(sheet, [titles[each] for each in settings], 34, [1] * len(settings), widest=54)
    for box, setting in zip(boxes, settings, strict=True):
        run = setting.representative(among.score)
        arrays = run.score_arrays()
        x, y = arrays["shepard_data"], arrays["shepard_embedding"]
        plot = Plot(sheet, box, Scale(0, 1.04 * x.max() or 1), Scale(0, 1.15 * y.max() or 1))
        plot.axes("Distance in the data", "Distance in the map" if box is boxes[0] else "")
        many = len(x) > 300
        sheet.dots(plot.at(x, y), style.ACCENT, 0.5 if many else 1.1, alpha=0.25 if many else 0.7)
        if many:
            bins = np.array_split(np.argsort(x, kind="stable"), _SHEPARD_BINS)
            plot.line([np.median(x[i]) for i in bins], [np.median(y[i]) for i in bins], style.CONTRAST)
        if GLOBAL in run.scores:
            sheet.text(box.left + 1.5, box.top + 1.2, f"ρ = {run.scores[GLOBAL]:.2f}", style.SMALL)
    caption = (
        f"Distances in the map against distances in the data for {len(x):,} pairs of samples, for the best "
        f"setting of each method at k = {run.k}. A narrow rising band means that distances can be read from "
        f"the map. ρ is Spearman's correlation{', and the line the running median' * many}."
    )
    caption += sample_note(len(settings), len(best_of_each_method(among)), "methods")
    yield Picture("shepard", "Shepard diagrams", caption, sheet)


def kl_trace(study: Study) -> Iterator[Picture]:
    settings = study.of_method("tsne")
    if not settings:
        return
    shown, sheet = spaced(settings, len(palette.DISTINCT)), new_sheet()
    colors = palette.class_colors(len(shown))
    traces = [(run.traces(), color) for each, color in zip(shown, colors, strict=True) for run in each.runs]
    steps, highest = (max(trace[name].max() for trace, _ in traces) for name in ("kl_steps", "kl"))
    (box,) = chart_row(sheet, ["t-SNE's descent"], 34, [1], widest=120)
    plot = Plot(sheet, box, Scale(0, steps or 1), Scale(0, 1.05 * max(highest, 1e-3)))
    early = min(steps, *(setting.first.parameters["early_steps"] for setting in shown))
    sheet.shapes([plot.at([0, early, early, 0], [0, 0, plot.y.high, plot.y.high])], style.FAINT, alpha=0.6)
    plot.axes("Step", "KL divergence")
    sheet.lines([plot.at(trace["kl_steps"], trace["kl"]) for trace, _ in traces], [c for _, c in traces], 0.7)
    add_legend(sheet, zip((study.titles[setting] for setting in shown), colors, strict=True))
    caption = (
        "The KL divergence of each run, with early exaggeration shaded. A line that still falls at the end "
        "asks for more steps. Values at different perplexities cannot be compared."
    )
    yield Picture("kl", "KL trace", caption + sample_note(len(shown), len(settings), "settings"), sheet)
