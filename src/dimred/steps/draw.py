"""Draw the standard figures of one data set: its maps or its charts."""

from collections.abc import Iterator
from dataclasses import replace

from dimred.figures.picture import Picture, save_pictures
from dimred.figures.standard import fidelity, groups, linear, maps, signals, sweeps, variants
from dimred.figures.study import Study
from dimred.steps.job import Job
from dimred.steps.specs import ShowSpec
from dimred.store.results import Results

PARTS = {
    "maps": (
        maps.recommended,
        groups.supported_groups,
        signals.sources,
        maps.held_out,
        maps.single_runs,
        maps.seed_grid,
    ),
    "charts": (
        sweeps.against_parameters,
        fidelity.trade_off,
        fidelity.shepard,
        fidelity.kl_trace,
        linear.scree,
        linear.loadings,
    ),
}
"""Each gives as many pictures as the runs allow: none, one, or several pages."""
_ACROSS_VARIANTS = {"maps": variants.variant_maps, "charts": variants.against_axes}


def run(job: Job[ShowSpec]) -> None:
    save_pictures(job.out, pictures(job.results, job.spec.dataset, job.spec.part))


def _prominence(study: Study) -> tuple[int, int]:
    """By size, and then by its agreement with `score_in` or, without that, by the steps that are on."""
    if not study.settings:
        return 0, 0
    named, axes = study.results.settings(study.name).get("score_in") or {}, study.settings[0].first.variant
    return len(study.data.ids), sum(
        value == named[key] if key in named else value is True for key, value in axes.items()
    )


def pictures(results: Results, dataset: str, part: str) -> Iterator[Picture]:
    """However many variants a data set has, two figures compare them and the others show the largest."""
    names = dict.fromkeys(run.dataset for run in results.runs if (run.variant_of or run.dataset) == dataset)
    studies = [Study(results, name) for name in names]
    main = max(studies, key=_prominence)
    axes = variants.axes_of(main.settings[0].first) if main.settings else {}
    note = f" This is the variant with {variants.variant_title(axes)}." if axes else ""
    for figure in PARTS[part]:
        yield from (replace(picture, caption=picture.caption + note) for picture in figure(main))
    yield from _ACROSS_VARIANTS[part](main, studies)
