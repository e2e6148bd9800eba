"""How the scores follow each parameter that the grid varies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dimred.advice.choose import GLOBAL, LOCAL
from dimred.advice.scores import all_scores
from dimred.advice.setting import Setting
from dimred.advice.titles import family
from dimred.config.panel_runs import value_text
from dimred.figures.charts.scores import scores
from dimred.figures.keys import LineColors
from dimred.figures.lettered import draw_charts
from dimred.figures.picture import Picture
from dimred.figures.series import summarize
from dimred.figures.sheet import Sheet
from dimred.figures.study import Study, sample_note
from dimred.store.results import varying
from dimred.store.runs import Run

MOST_ROWS, _HEIGHT = 10, 29.0
SPREAD = (
    " Points are means over seeds, and bands or whiskers reach one standard deviation to either side. "
    "Each panel has its own scale."
)


def against_parameters(study: Study) -> Iterator[Picture]:
    found, sheet = list(find_sweeps([setting for setting in study.settings if setting.has(LOCAL)])), Sheet()
    if not found:
        return
    for parameter, runs in found[:MOST_ROWS]:
        draw_row(sheet, study, runs, parameter, [study.score, LOCAL, GLOBAL], family(runs[0]))
    caption = (
        "Scores against each parameter that the grid varies. A line joins settings that are otherwise equal."
    )
    caption += SPREAD + sample_note(MOST_ROWS, len(found), "parameters")
    yield Picture("scores", "Scores against parameters", caption, sheet)


def find_sweeps(settings: Sequence[Setting]) -> Iterator[tuple[str, list[Run]]]:
    """Each parameter in which two settings of a method differ while all else is equal, with its runs.

    Two output dimensions make no curve worth a figure.
    """
    for title in dict.fromkeys(family(setting.first) for setting in settings):
        own = [setting for setting in settings if family(setting.first) == title]
        for parameter in (key for key in varying([setting.first for setting in own]) if key != "file"):
            having = [setting for setting in own if parameter in setting.first.parameters]
            rest = {
                value_text([v for key, v in s.first.parameters.items() if key != parameter]) for s in having
            }
            is_obvious = parameter == "k" and len({setting.first.k for setting in having}) < 3
            if len(rest) < len(having) and not is_obvious:
                yield parameter, [run for setting in having for run in setting.runs]


def draw_row(
    sheet: Sheet,
    study: Study,
    runs: list[Run],
    x: str,
    columns: Sequence[str],
    title: str,
    colors: LineColors | None = None,
) -> None:
    """A panel for each of the scores that these runs have."""
    columns, described = list(dict.fromkeys(columns)), all_scores(study.results)
    colors = colors or LineColors()
    present = [y for y in columns if any(y in run.scores for run in runs)]
    charts = [replace(scores(summarize(runs, x, y, described), colors), title=title) for y in present]
    draw_charts(sheet, charts, max(len(columns), 2), height=_HEIGHT)
