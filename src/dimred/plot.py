"""Plots of a results folder on matplotlib Axes, to finish a figure in a notebook.

Each function takes the results, draws on `ax` or in a new figure, and returns the Axes. Its keywords are
the keys of a panel under `figures:` in the config, and it draws what that panel would.

Examples
--------
>>> import dimred
>>> results = dimred.load("results")
>>> ax = dimred.plot.embedding(results, dataset="wine", method="tsne", perplexity=30)
>>> ax.set_title("Three cultivars")
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from dimred.common.errors import UserError
from dimred.config.panel_runs import keys_of
from dimred.config.panels import read_panel
from dimred.figures.axes import draw_on
from dimred.figures.panels import make_charts
from dimred.store.results import Results
from dimred.store.runs import Run

__all__ = ["critical_difference", "embedding", "loadings", "rnx", "scores", "scree", "shepard"]


def embedding(
    results: Results,
    run: Run | None = None,
    *,
    color: str | None = None,
    shape: str | None = None,
    highlight: str | Sequence[str] | Mapping[str, Any] = (),
    names: bool | None = None,
    components: Sequence[int] = (),
    palette: Mapping[str, Any] | None = None,
    legend: bool = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """Draw one run's map, at equal aspect.

    Parameters
    ----------
    results : Results
        From `dimred.load`.
    run : Run, optional
        The run to draw, in place of `where`. Without either, it is the recommended run.
    color : str, optional
        A metadata column, a feature, "local_trustworthiness" or "local_continuity". By default, the label.
    shape : str, optional
        A metadata column of up to eight values that sets the markers.
    highlight : str, list of str or dict, optional
        Classes or sample ids to draw on top while the rest fades, or values by column: ``{"sex": "female"}``.
    names : bool, optional
        Whether to write each sample's id beside it. By default, up to 30 samples are named if there is room.
    components : list of int, optional
        Up to three, counted from 1. By default, the first two.
    palette : dict, optional
        Colours for some classes, in any form that matplotlib knows.
    legend : bool, default True
        Whether to add the legend or colour bar.
    ax : matplotlib.axes.Axes, optional
        By default, that of a new figure.
    **where
        What names the run: `dataset`, `method`, parameters, `data_<key>` and `seed`; or `recommended`,
        which may be "local" or "global". Without `seed`, the seed with the middle score is drawn.

    Returns
    -------
    matplotlib.axes.Axes
    """
    look = {"color": color, "shape": shape, "highlight": highlight, "names": names, "components": components}
    return _draw(results, "map", look | _naming(run, where), ax, legend, palette)


def scores(
    results: Results,
    x: str,
    y: str | None = None,
    *,
    palette: Mapping[str, Any] | None = None,
    legend: bool = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """Draw a score against a parameter, a data axis or the fit time, with its spread over seeds.

    A line joins settings that differ only in `x`, and its band is one standard deviation to either side.
    Several data sets are averaged, unless `x` is "dataset".

    Parameters
    ----------
    results : Results
        From `dimred.load`.
    x : str
        A parameter, a data axis such as "data_noise", "dataset", "method", "fit_seconds", "fit_peak_mb"
        or a score.
    y : str, optional
        A score, "fit_seconds" or "fit_peak_mb". By default, the score that ranks the runs.
    palette : dict, optional
        Colours for some lines, by their name in the legend.
    legend : bool, default True
        Whether to add the legend.
    ax : matplotlib.axes.Axes, optional
        By default, that of a new figure.
    **where
        The runs to use: a value or a list for `dataset`, `method`, any parameter or `data_<key>`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    return _draw(results, "scores", {"x": x, "y": y} | where, ax, legend, palette)


def scree(
    results: Results, dataset: str | None = None, *, legend: bool = True, ax: Axes | None = None, **where: Any
) -> Axes:
    """Draw the variance of each principal component, and what chance would reach (parallel analysis).

    For a distance matrix, the bars are the axes of its PCoA.

    Parameters
    ----------
    results : Results
        From `dimred.load`.
    dataset : str, optional
        Needed if there are several.
    legend : bool, default True
        Whether to add the legend.
    ax : matplotlib.axes.Axes, optional
        By default, that of a new figure.
    **where
        The variant of the data set, by `data_<key>`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    return _draw(results, "scree", {"dataset": dataset or ()} | where, ax, legend)


def loadings(
    results: Results,
    run: Run | None = None,
    *,
    component: int = 1,
    top: int = 12,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """Draw the largest loadings of one component of a linear method.

    Parameters
    ----------
    results : Results
        From `dimred.load`.
    run : Run, optional
        A run of PCA or ICA, in place of `where`. Without either, it is the data set's PCA.
    component : int, default 1
        Counted from 1.
    top : int, default 12
        How many features to show.
    ax : matplotlib.axes.Axes, optional
        By default, that of a new figure.
    **where
        What names the run, as for `embedding`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    return _draw(results, "loadings", {"components": [component], "top": top} | _naming(run, where), ax)


def shepard(
    results: Results, run: Run | None = None, *, legend: bool = True, ax: Axes | None = None, **where: Any
) -> Axes:
    """Draw distances in one run's map against distances in the data, for a sample of the pairs.

    Parameters
    ----------
    results : Results
        From `dimred.load`.
    run : Run, optional
        The run to draw, in place of `where`. Without either, it is the recommended run.
    legend : bool, default True
        Whether to add the legend.
    ax : matplotlib.axes.Axes, optional
        By default, that of a new figure.
    **where
        What names the run, as for `embedding`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    return _draw(results, "shepard", _naming(run, where), ax, legend)


def rnx(
    results: Results,
    *,
    palette: Mapping[str, Any] | None = None,
    legend: bool = True,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """Draw the share of neighbours kept (R_NX) against the neighbourhood size, with a curve per setting.

    Of more than ten settings, each method's best is drawn.

    Parameters
    ----------
    results : Results
        From `dimred.load`.
    palette : dict, optional
        Colours for some curves, by their name in the legend.
    legend : bool, default True
        Whether to add the legend.
    ax : matplotlib.axes.Axes, optional
        By default, that of a new figure.
    **where
        One `dataset` and its `data_<key>`, and a value or a list for `method` or any parameter.

    Returns
    -------
    matplotlib.axes.Axes
    """
    return _draw(results, "rnx", where, ax, legend, palette)


def critical_difference(
    results: Results,
    score: str | None = None,
    *,
    selection: Literal["defaults", "best_of_grid"] | None = None,
    k: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the methods' mean ranks over the data sets, with bars joining those that do not differ.

    The ranks and the tests (Friedman, then Nemenyi) are those of a table in `results/comparison/`: the
    first that fits the arguments.

    Parameters
    ----------
    results : Results
        From `dimred.load`, with several data sets.
    score : str, optional
        The score that ranks the methods.
    selection : {"defaults", "best_of_grid"}, optional
        Which setting stands for each method.
    k : int, optional
        The output dimension.
    ax : matplotlib.axes.Axes, optional
        By default, that of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    return _draw(results, "critical_difference", {"score": score, "selection": selection, "k": k}, ax)


def _naming(run: Run | None, where: dict[str, Any]) -> dict[str, Any]:
    if run is None:
        return where
    if not isinstance(run, Run) or where.keys() - {"title"}:
        raise UserError("name the run either as `results.run(...)` or by keywords such as dataset='wine'.")
    return keys_of(run) | where


def _draw(
    results: Results,
    plot: str,
    keys: dict[str, Any],
    ax: Axes | None,
    legend: bool = True,
    palette: Mapping[str, Any] | None = None,
) -> Axes:
    if not isinstance(results, Results):
        raise UserError(
            f"the first argument must come from dimred.load(), but is a {type(results).__name__}."
        )
    own = {str(name): to_hex(color) for name, color in (palette or {}).items()}
    (chart,) = make_charts(results, [read_panel(keys | {"plot": plot})], own=own)
    return draw_on(ax, chart, legend)
