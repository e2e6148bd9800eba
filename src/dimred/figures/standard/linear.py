"""The linear components: how many there are, and what they are made of."""

from collections.abc import Iterator

from dimred.figures.charts import components
from dimred.figures.lettered import draw_charts
from dimred.figures.picture import Picture
from dimred.figures.sheet import Sheet, lettered
from dimred.figures.study import Study
from dimred.figures.views import view_of
from dimred.methods.naming import has_trait


def scree(study: Study) -> Iterator[Picture]:
    charts = []
    if study.ordination:
        charts = [components.scree_of(study)]
    elif study.has_features and (found := components.components_of(study)).variance_ratios:
        charts = [components.scree_of(study), components.variance_kept(found, len(study.data.ids))]
    if charts:
        sheet = Sheet()
        draw_charts(sheet, charts, len(charts), widest=90, height=34)
        yield Picture("scree", "How many components", lettered([chart.caption for chart in charts]), sheet)


def loadings(study: Study) -> Iterator[Picture]:
    """Components that are ordered by variance go before independent sources."""
    runs = [setting.first for setting in study.with_trait("has_loadings")]
    if not runs:
        return
    run, sheet = max(runs, key=lambda run: (not has_trait(run.method, "separates_sources"), run.k)), Sheet()
    shown = range(min(run.k, 2))
    charts = [components.loadings_of(study, run, number) for number in shown]
    if run.k > 1:
        view = view_of(run, study.look(run), "Biplot", shown, ticks=True)
        charts.insert(0, components.biplot(view, run.model().components[:2], study.data.feature_names))
    draw_charts(sheet, charts, len(charts), widest=80)
    yield Picture("loadings", "Loadings and biplot", lettered([chart.caption for chart in charts]), sheet)
