"""The groups of the recommended map that the data supports, and what sets each apart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dimred.advice.grouping import describe
from dimred.advice.record import Group
from dimred.common.text import count
from dimred.figures import style
from dimred.figures.coloring import by_groups
from dimred.figures.lettered import draw_charts
from dimred.figures.picture import Picture
from dimred.figures.plot import Axis, Chart, Plot
from dimred.figures.sheet import Sheet, lettered
from dimred.figures.standard.maps import dimension_note
from dimred.figures.study import Study, sample_note
from dimred.figures.views import view_of

_MOST_LISTED, _ROW = 24, 6.0


def supported_groups(study: Study) -> Iterator[Picture]:
    """Only for a map of several islands, since a single cloud suggests no clusters."""
    if not study.rankings:
        return
    ranking = study.rankings[0]
    found = ranking.groups(ranking.ranked[0])
    if not found.islands.any():
        return
    grouping = describe(found, study.results.data(ranking.run), study.has_features)
    look = replace(study.look(ranking.run), coloring=by_groups(found.groups), named_classes=True)
    note = f"{count(len(grouping.groups), 'group')}, {grouping.islands} islands"
    charts = [replace(view_of(ranking.run, look, "Supported groups").chart(), keys=(), note=note)]
    captions = [
        f"{ranking.titles[ranking.ranked[0]]}, coloured by the groups that are also separate in the data. "
        f"{grouping.summary} The data does not support a gap within one colour."
    ]
    if len(grouping.groups) > 1:
        charts.append(_listing(grouping.groups[:_MOST_LISTED], look.coloring.colors, study.data.label))
        captions.append(
            "Each group's size"
            + " and main class" * bool(study.data.classes)
            + ", with the features in which it differs most from the other samples" * study.has_features
            + f".{sample_note(_MOST_LISTED, len(grouping.groups), 'groups')}"
        )
    sheet = Sheet()
    draw_charts(sheet, charts, 2 + 3 * (len(charts) - 1), widest=36, spans=[2, 3][: len(charts)])
    yield Picture(
        "groups", "Which groups are real", lettered(captions) + dimension_note([ranking.run]), sheet
    )


def _listing(groups: Sequence[Group], colors: Sequence[str], label: str | None) -> Chart:
    """`label` is the column of the classes. It goes before a class that is only a number."""

    def draw(plot: Plot) -> None:
        canvas, left, room = plot.canvas, plot.box.left + 3, plot.box.width - 3
        for number, (group, color) in enumerate(zip(groups, colors, strict=False)):
            y, facts = plot.box.top + 1.5 + number * _ROW, [count(group.size, "sample")]
            if group.islands > 1:
                facts[0] += f" in {group.islands} islands"
            if group.label is not None and group.label_share is not None:
                name = group.label if group.label[:1].isalpha() else f"{label} {group.label}"
                facts.append("mixed classes" if group.is_mixed else f"{group.label_share:.0%} {name}")
            canvas.dots((left - 2, y), color, 1.7)
            canvas.text(left, y, f"Group {number}: {', '.join(facts)}", room=room)
            canvas.text(left, y + 2.6, group.description, style.SMALL, color=style.MUTED, room=room)

    blank = Axis(0, 1, marks=())
    return Chart("What sets them apart", blank, blank, draw, frame="none", least_height=_ROW * len(groups))
