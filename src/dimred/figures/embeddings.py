"""Standard figures of the embeddings themselves: the recommended one, and the whole grid."""

from collections.abc import Iterator
from dataclasses import replace

from dimred.advice import wording
from dimred.advice.agreement import align
from dimred.advice.choose import LOCAL
from dimred.advice.setting import Setting, recipe
from dimred.config.figures import balanced
from dimred.figures import style
from dimred.figures.coloring import by_point_score
from dimred.figures.keys import add_key
from dimred.figures.maps import View, draw_view, draw_views
from dimred.figures.picture import Picture
from dimred.figures.plot import Plot, heading
from dimred.figures.sheet import Box, tag_box
from dimred.figures.study import Study, new_sheet, sample_note, spaced
from dimred.figures.views import shown_components, view_of, with_seed
from dimred.methods.naming import has_trait
from dimred.store.results import Run

_PANELS_A_PAGE, _ROWS_A_PAGE, _MOST_PAGES = 20, 8, 5
_MOST_SEEDS = 5
_ROW_TITLE, _LARGEST_CELL, _GAP = 30.0, 42.0, 1.2
_SCORE_NOTE = " The number in each corner is the trustworthiness."


def recommended(study: Study) -> Iterator[Picture]:
    if not study.rankings:
        return
    ranking = study.rankings[0]
    winner = ranking.ranked[0]
    run, components = winner.representative(ranking.score), shown_components(winner.first.k)
    title = with_seed(wording.titles(ranking.settings)[winner], run)
    view = view_of(run, study.coloring, title, components)
    trust = by_point_score("local_trustworthiness", run.score_arrays()["local_trustworthiness"])
    views = [view, replace(view, coloring=trust, title="Where to doubt it")]
    caption = (
        f"(a) {title}, the recommended run for k = {run.k}. (b) The same map by local trustworthiness: "
        "around dark points, neighbours in the map are not neighbours in the data."
    )
    if control := _shuffled(study, winner):
        views.append(view_of(control, study.coloring, "The same on shuffled data", components))
        caption += " (c) The same setting with each feature shuffled on its own: the patterns of mere chance."
    sheet = new_sheet()
    draw_views(sheet, views, len(views), largest=62)
    yield Picture("recommended", "The recommended embedding", caption + _dimension_note([run]), sheet)


def single_runs(study: Study) -> Iterator[Picture]:
    """The settings that ran once."""
    settings = [setting for setting in study.settings if len(setting.runs) == 1]
    for page, suffix, note in _pages(settings, _PANELS_A_PAGE):
        views = [
            view_of(each.first, study.coloring, study.titles[each], shown_components(each.first.k))
            for each in page
        ]
        sheet = new_sheet()
        plots = draw_views(sheet, views, balanced(len(views), 5), largest=_LARGEST_CELL)
        for plot, view, setting in zip(plots, views, page, strict=True):
            _corner_score(plot, view, setting.first)
        caption = "Each setting that has a single run, on its own scale." + _SCORE_NOTE
        caption += _dimension_note([setting.first for setting in page]) + note
        yield Picture(f"embeddings{suffix}", "Embeddings across the grid", caption, sheet)


def seed_grid(study: Study) -> Iterator[Picture]:
    """A row per setting and a column per seed, then one for the shuffled control."""
    settings = [setting for setting in study.settings if len(setting.runs) > 1]
    for page, suffix, note in _pages(settings, _ROWS_A_PAGE):
        sheet, heads = new_sheet(), None
        seeds = min(_MOST_SEEDS, max(len(setting.runs) for setting in page))
        columns = seeds + any(_shuffled(study, setting) for setting in page)
        cell = min(_LARGEST_CELL, (sheet.room - _ROW_TITLE) / columns)
        left = (sheet.width - columns * cell + _ROW_TITLE) / 2
        for setting in page:
            runs = dict(enumerate(setting.runs[:seeds]))
            if control := _shuffled(study, setting):
                runs[seeds] = control
            names = {i: "shuffled data" if run.control else f"seed {run.seed}" for i, run in runs.items()}
            if names != heads:
                heads, top = names, sheet.row(4).top
                for column, name in names.items():
                    sheet.text(left + (column + 0.5) * cell - _GAP / 2, top + 2, name, align="center")
            top = sheet.row(cell).top
            title = style.wrap(study.titles[setting], style.TITLE, _ROW_TITLE - 6, most=6)
            heading(sheet, left - _ROW_TITLE + 4.5, top, title)
            for (column, run), view in zip(runs.items(), _aligned(study, list(runs.values())), strict=True):
                box = Box(left + column * cell, top, cell - _GAP, cell - _GAP)
                _corner_score(draw_view(sheet, box, view), view, run)
        add_key(sheet, study.coloring)
        caption = (
            "A row per setting and a column per seed. Believe what all seeds show. Maps without fixed axes "
            "are turned or mirrored to match the first seed, and each is on its own scale." + _SCORE_NOTE
        )
        caption += _dimension_note([setting.first for setting in page]) + note
        caption += sample_note(seeds, max(len(setting.runs) for setting in page), "seeds")
        yield Picture(f"seeds{suffix}", "Settings by seeds", caption, sheet)


def _aligned(study: Study, runs: list[Run]) -> Iterator[View]:
    target = runs[0].embedding()
    for run in runs:
        Y = run.embedding()
        if not run.control and not has_trait(run.method, "component_name"):
            Y = align(Y, target)
        yield View(Y[:, shown_components(run.k)], study.coloring)


def _shuffled(study: Study, setting: Setting) -> Run | None:
    control = study.rankings[0].controls.shuffled.get(recipe(setting.first)) if study.rankings else None
    return control.first if control else None


def _pages(settings: list[Setting], size: int) -> Iterator[tuple[list[Setting], str, str]]:
    """Each page's settings, the ending of its name, and what its caption must admit."""
    shown = spaced(settings, size * _MOST_PAGES)
    size = balanced(len(shown), size) if shown else size
    for start in range(0, len(shown), size):
        suffix = f"_{start // size + 1}" if start else ""
        yield shown[start : start + size], suffix, sample_note(len(shown), len(settings), "settings")


def _corner_score(plot: Plot, view: View, run: Run) -> None:
    """In the corner where it hides the fewest points."""
    if LOCAL in run.scores:
        text, inner = f"{run.scores[LOCAL]:.3f}", plot.box.inset(0.4, 1.5, 0.4, 1.5)
        sides = ((inner.right, "right"), (inner.left, "left"))
        corners = [tag_box(x, y, text, align) for y in (inner.bottom, inner.top) for x, align in sides]
        places = plot.at(*view.flat().T)
        plot.sheet.tag(*min(corners, key=lambda box: box.holds(places).sum()).centre, text)


def _dimension_note(runs: list[Run]) -> str:
    notes = {
        1: " With k = 1, height only spreads the points out, in a lane per class if these are few.",
        3: " With k = 3, the box around the points is seen from a corner.",
        4: " With k above 3, the first two components are drawn.",
    }
    return "".join(notes.get(k, "") for k in sorted({min(run.k, 4) for run in runs}))
