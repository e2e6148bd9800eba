"""The figures that explain the methods, from the runs of `workflow/paper.yaml`."""

from dataclasses import replace

import numpy as np

from dimred.figures import style
from dimred.figures.charts.map import View
from dimred.figures.charts.scatter import Look
from dimred.figures.coloring import by_label, plain
from dimred.figures.lettered import draw_charts
from dimred.figures.picture import Picture
from dimred.figures.plot import Plot
from dimred.figures.sheet import PRINT_DPI, PRINT_FORMATS, Sheet
from dimred.figures.views import axis_labels, view_of
from dimred.store.results import Results

_DEVIATIONS, _PALE = 3, "#7dbde8"
_FEATURES = ("Feature 1", "Feature 2")


def draw_views(sheet: Sheet, views: list[View], columns: int) -> list[Plot]:
    return draw_charts(sheet, [view.chart() for view in views], columns)


def pca_steps(results: Results) -> Picture:
    run, data = results.run(dataset="gaussian", method="pca"), results.data("gaussian")
    model, scores, look = run.model(), run.embedding(), Look(plain(len(data.ids), _PALE))
    lengths = _DEVIATIONS * np.sqrt(model.variances)
    reach = 1.05 * max(np.abs(data.X).max(), np.abs(scores).max(), lengths[0])
    rotated = View(scores, look, "Rotated onto them", axis_labels(run, (0, 1)), ticks=True, reach=reach)
    views = [
        replace(rotated, points=data.X, title="A Gaussian cloud", labels=_FEATURES),
        replace(rotated, points=data.X - model.mean, title="Centred, eigenvectors", labels=_FEATURES),
        rotated,
        replace(
            rotated, points=scores * (1, 0), title="First component alone", labels=(rotated.labels[0], "")
        ),
    ]
    sheet = Sheet(dpi=PRINT_DPI)
    _, centred, turned, _ = draw_views(sheet, views, 4)
    for plot, directions in ((centred, model.components), (turned, np.eye(2))):
        for (x, y), color in zip(directions * lengths[:, None], (style.CONTRAST, style.INK), strict=True):
            plot.arrow(x, y, color, 1.0)
    caption = (
        f"(a) {len(scores)} samples of a two-dimensional Gaussian. (b) The samples less their mean, with "
        "both eigenvectors of the covariance, each drawn three standard deviations long. (c) The samples in "
        "the coordinates of these eigenvectors. (d) The first component alone keeps "
        f"{run.traces()['variance_ratios'][0]:.1%} of the variance."
    )
    return Picture("1_pca", "PCA centres, rotates and drops", caption, sheet, PRINT_FORMATS)


def rings(results: Results) -> Picture:
    data, sheet = results.data("rings"), Sheet(dpi=PRINT_DPI)
    linear, kernel = (results.run(dataset="rings", method=method) for method in ("pca", "kernel_pca"))
    look, sigma = Look(by_label(data)), kernel.parameters["sigma"]
    views = [
        View(data.X, look, "Two rings", _FEATURES, ticks=True),
        view_of(linear, look, "PCA", (0, 1), ticks=True),
        view_of(kernel, look, f"Kernel PCA (RBF, σ = {sigma:g})", (0, 1), ticks=True),
    ]
    draw_views(sheet, views, 3)
    caption = (
        "(a) Two concentric rings. (b) PCA can only turn them. (c) Kernel PCA with an RBF kernel separates "
        "them along its first component; its percentages are shares of the variance in the kernel's feature "
        "space."
    )
    return Picture("2_kernel_pca", "A kernel separates what no rotation can", caption, sheet, PRINT_FORMATS)


def tsne_steps(results: Results) -> Picture:
    run, sheet = results.run(dataset="digits_0_to_3", method="tsne"), Sheet(dpi=PRINT_DPI)
    traces, look, early = run.traces(), Look(by_label(results.data(run))), run.parameters["early_steps"]
    titles = (
        f"Step {step:,}" + (", random" if step == 0 else ", exaggerated" if step <= early else "")
        for step in traces["frame_steps"].tolist()
    )
    views = [
        View(frame, look, title, ticks=True) for frame, title in zip(traces["frames"], titles, strict=True)
    ]
    draw_views(sheet, views, 4)
    caption = (
        f"t-SNE of {len(views[0].points)} handwritten digits in the textbook setting: all pairs, perplexity "
        f"{run.parameters['perplexity']:g}, a random start and plain gradient steps. The attraction is "
        f"exaggerated {run.parameters['early_exaggeration']:g} times for the first {early} steps, in which "
        "the clusters form; then they spread. Each panel is on its own scale."
    )
    return Picture("3_tsne", "t-SNE from a random cloud to clusters", caption, sheet, PRINT_FORMATS)


def ica_steps(results: Results) -> Picture:
    run, sheet = results.run(dataset="uniform_sources", method="ica", seed=0), Sheet(dpi=PRINT_DPI)
    data, model, arrays = results.data(run), run.model(), run.score_arrays()
    assert data.sources is not None
    order, signs = arrays["source_components"], np.sign(arrays["source_correlations"])
    stages = [
        ("Two uniform sources", data.sources, "Source"),
        ("Mixed", data.X, "Mixture"),
        ("Whitened", (data.X - model.mean) @ model.whitening.T, "White component"),
        ("Recovered", run.embedding()[:, order] * signs, "Estimate"),
    ]
    look = Look(by_label(data))
    views = [
        View(points, look, title, (f"{axis} 1", f"{axis} 2"), True, None if points is data.X else 2.4)
        for title, points, axis in stages
    ]
    draw_views(sheet, views, 4)
    caption = (
        "(a) Two independent uniform sources, coloured by their quadrant. (b) Mixing shears the square into "
        "a parallelogram. (c) Whitening makes it a square again, but turned. (d) FastICA finds the turn, "
        f"with a mean correlation of {run.scores['source_recovery']:.4f}. ICA cannot know the sources' order "
        "and signs; here they are matched to the truth."
    )
    return Picture("4_ica", "ICA whitens, then rotates", caption, sheet, PRINT_FORMATS)


def kernels(results: Results) -> Picture:
    sheet = Sheet(dpi=PRINT_DPI)
    names = {"iris": "Iris", "wine": "Wine", "breast_cancer": "Breast cancer", "digits": "Digits"}
    titles = {"linear": "Linear kernel", "poly": "Polynomial kernel", "rbf": "RBF kernel"}
    views = []
    for dataset, name in names.items():
        runs = {f"{name}: PCA": results.run(dataset=dataset, method="pca")}
        runs |= {titles[kernel]: results.run(dataset=dataset, kernel=kernel) for kernel in titles}
        look = Look(by_label(results.data(dataset)))
        row = [view_of(run, look, title, (0, 1), ticks=True) for title, run in runs.items()]
        for view in row:
            signs = np.where((view.points * row[0].points).sum(axis=0) < 0, -1, 1)
            views.append(replace(view, points=view.points * signs))
    draw_views(sheet, views, 4)
    caption = (
        "Four data sets, standardized but for the digits, under PCA and kernel PCA. The linear kernel gives "
        f"PCA again. The polynomial kernel has degree {runs[titles['poly']].parameters['degree']}, and the "
        "RBF kernel's width is the median distance. Components are mirrored to agree with PCA's. "
        "Percentages are shares of the variance in each kernel's own feature space."
    )
    return Picture("5_kernels", "PCA and three kernels on real data", caption, sheet, PRINT_FORMATS)


FIGURES = (pca_steps, rings, tsne_steps, ica_steps, kernels)
