"""Compare the runs: summarise them over seeds, and say which embedding to believe."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from dimred.advice import tables
from dimred.advice.groups import group_runs
from dimred.advice.recommend import advise, contests
from dimred.advice.record import Advice, save
from dimred.common.files import write_rows
from dimred.numerics.parallel import threads
from dimred.steps.job import Job
from dimred.store.outputs import write_embedding


def run(job: Job) -> None:
    results = job.results
    settings = group_runs(results.runs)
    by_dataset = contests(results, settings)
    everything = [contest for own in by_dataset.values() for contest in own]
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
        local = {"local_trustworthiness": chosen.score_arrays()["local_trustworthiness"]}
        write_embedding(job.out / recommendation.file, results.data(chosen), chosen.embedding(), local)


def _write(path: Path, rows: Iterable[tables.Row], last: Sequence[str]) -> None:
    """The columns that name a setting come first."""
    rows = list(rows)
    parameters = [
        name for row in sorted(rows, key=lambda row: row["method"]) for name in row if name not in last
    ]
    write_rows(path, rows, ["dataset", "method", "k", *parameters, *last])
