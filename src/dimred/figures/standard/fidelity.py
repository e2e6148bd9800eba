"""What the embeddings keep: local against global structure, Shepard diagrams and t-SNE's descent."""

from collections.abc import Iterator
from dataclasses import replace

from dimred.advice.choose import GLOBAL, OVERALL, ranking_key
from dimred.advice.ranking import Ranking
from dimred.advice.setting import recipe
from dimred.advice.titles import family
from dimred.figures import palette, style
from dimred.figures.charts import fidelity
from dimred.figures.keys import DASHED, SOLID, Entry, Legend
from dimred.figures.lettered import draw_charts
from dimred.figures.picture import Picture
from dimred.figures.plot import Axis, Chart, Plot
from dimred.figures.sheet import Sheet
from dimred.figures.study import Study, best_of_each_method, sample_note, spaced
from dimred.metrics.catalogue import SCORES

_MOST_RANKINGS, _MOST_DIAGRAMS = 3, 5


def trade_off(study: Study) -> Iterator[Picture]:
    """The main ranking, and the next ones that have something to choose."""
    rankings = [each for each in study.rankings if each is study.rankings[0] or len(each.settings) > 1]
    sheet, captions = Sheet(), dict[str, str]()
    for ranking in [each for each in rankings if each.ranked[0].has(GLOBAL)][:_MOST_RANKINGS]:
        _, k, distance = ranking_key(ranking.settings[0])
        where = f"k = {k}" + f", {distance} distance" * (distance != "euclidean")
        charts = [_rnx(study, ranking, f"The best setting of each method, {where}")]
        if len(ranking.settings) > 1:
            charts.insert(
                0, fidelity.trade_off(ranking, study.colors, f"Local against global structure, {where}")
            )
            captions.setdefault("Points", charts[0].caption)
        captions.setdefault("Curves", charts[-1].caption)
        draw_charts(sheet, charts, len(charts), widest=100)
    if captions:
        caption = " ".join(f"{marks}: {style.in_sentence(text)}" for marks, text in captions.items())
        yield Picture("trade_off", "Local against global structure", caption, sheet)


def _rnx(study: Study, ranking: Ranking, title: str) -> Chart:
    best = {family(setting.first): setting for setting in best_of_each_method(ranking)}
    curves = {Entry(name, study.colors[name], SOLID): setting for name, setting in best.items()}
    winner, controls = ranking.ranked[0], ranking.controls
    baselines = {
        Entry("best setting, shuffled data", style.MUTED, DASHED): controls.shuffled.get(
            recipe(winner.first)
        ),
        Entry("random projection", style.RULE, DASHED): controls.projections.get(ranking_key(winner)),
    }
    return fidelity.rnx(curves | {entry: s for entry, s in baselines.items() if s and s.has(OVERALL)}, title)


def shepard(study: Study) -> Iterator[Picture]:
    if not study.rankings:
        return
    ranking, sheet = study.rankings[0], Sheet()
    best = best_of_each_method(ranking)
    charts = [
        fidelity.shepard(s.representative(ranking.score), ranking.titles[s]) for s in best[:_MOST_DIAGRAMS]
    ]
    charts[1:] = [replace(chart, y=replace(chart.y, label="")) for chart in charts[1:]]
    draw_charts(sheet, charts, len(charts), widest=54, height=32)
    caption = (
        f"{charts[0].caption} Each panel shows the best setting of one method for k = {best[0].first.k}."
    )
    if kept := study.results.space(best[0].first).components:
        caption += f" Distances in the data are measured among its first {kept} principal components."
    yield Picture(
        "shepard", "Shepard diagrams", caption + sample_note(len(charts), len(best), "methods"), sheet
    )


def kl_trace(study: Study) -> Iterator[Picture]:
    settings = [each for each in study.settings if each.has("kl") and "kl_steps" in each.first.traces()]
    if not settings:
        return
    shown, sheet = spaced(settings, len(palette.DISTINCT)), Sheet()
    entries = [
        Entry(study.titles[each], color, SOLID) for each, color in zip(shown, palette.DISTINCT, strict=False)
    ]
    traces = [
        (run.traces(), entry.color) for each, entry in zip(shown, entries, strict=True) for run in each.runs
    ]
    steps, highest = (max(trace[name].max() for trace, _ in traces) for name in ("kl_steps", "kl"))
    early = min(steps, *(setting.first.parameters.get("early_steps", 0) for setting in shown))

    def draw(plot: Plot) -> None:
        plot.canvas.shapes([plot.at([0, early, early, 0], [0, 0, plot.y.high, plot.y.high])], style.FAINT)
        lines = [plot.at(trace["kl_steps"], trace["kl"]) for trace, _ in traces]
        plot.canvas.lines(lines, [color for _, color in traces], 0.7)

    x, y = Axis(0, steps or 1, "Step"), Axis(0, 1.05 * max(highest, 1e-3), SCORES["kl"].title)
    key = Legend((*entries, Entry("early exaggeration", style.FAINT, "s")))
    draw_charts(sheet, [Chart("Progress of the optimization", x, y, draw, (key,))], 1, widest=120, height=34)
    caption = (
        "The KL divergence of each run, step by step. A line that still falls at the end needs more steps. "
        "Values at different perplexities cannot be compared."
    )
    yield Picture("kl", "KL divergence", caption + sample_note(len(shown), len(settings), "settings"), sheet)
