"""Draw the standard figures of one data set."""

from dimred.figures import embeddings, fidelity, pca_plots, signals, sweeps
from dimred.figures.picture import save_pictures
from dimred.figures.study import Study
from dimred.steps.job import Job

FIGURES = (
    embeddings.recommended,
    signals.sources,
    embeddings.single_runs,
    embeddings.seed_grid,
    sweeps.score_against_parameter,
    fidelity.trade_off,
    fidelity.shepard,
    fidelity.kl_trace,
    pca_plots.scree,
    pca_plots.loadings,
)
"""Each gives as many pictures as the runs allow: none, one, or several pages."""


def run(job: Job) -> None:
    study = Study(job.results, job.spec["dataset"])
    save_pictures(job.out, (picture for figure in FIGURES for picture in figure(study)))
