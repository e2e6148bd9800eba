"""Compare the runs: summarise them over seeds, and say which embedding to believe."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from dimred.advice import tables
from dimred.advice.recommend import advise, rankings
from dimred.advice.record import Advice, save
from dimred.advice.setting import group_runs
from dimred.common.files import write_rows
from dimred.metrics.catalogue import POINT_SCORES
from dimred.numerics.parallel import threads
from dimred.steps.job import Job
from dimred.steps.specs import ShowSpec
from dimred.store.outputs import write_embedding


def run(job: Job[ShowSpec]) -> None:
    results = job.results
    settings = group_runs(results)
    by_dataset = rankings(results, settings)
    everything = [ranking for own in by_dataset.values() for ranking in own]
    with threads():
        advice = Advice(tuple(advise(results, by_dataset)))
        rows, scores = tables.summary(settings, everything)
        _write(job.out / "summary.csv", rows, [*tables.SUMMARY, *scores])
        _write(job.out / "associations.csv", tables.associations(everything), tables.ASSOCIATIONS)
        _write(job.out / "ica_stability.csv", tables.ica_stability(everything), tables.STABILITY)
    save(job.out / "advice.json", advice)

    (job.out / "recommended").mkdir()
    by_path = {each.path: each for each in results.runs}
    for recommendation in advice.recommendations:
        chosen = by_path[recommendation.best.path]
        local = {name: chosen.score_arrays()[name] for name in POINT_SCORES}
        write_embedding(job.out / recommendation.file, results.data(chosen), chosen.embedding(), local)


def _write(path: Path, rows: Iterable[tables.Row], last: Sequence[str]) -> None:
    """The columns that name a setting come first."""
    rows = list(rows)
    parameters = [
        name for row in sorted(rows, key=lambda row: row["method"]) for name in row if name not in last
    ]
    write_rows(path, rows, ["dataset", "method", "k", *parameters, *last])
