"""Compare the runs: summarise them over seeds, and say which embedding to believe."""

import numpy as np

from dimred.advice import summary_rows
from dimred.advice.ranking import rankings
from dimred.advice.recommend import advise
from dimred.advice.record import GROUP_COLUMNS, Advice, save
from dimred.advice.scores import all_scores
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
        write_rows(job.out / "summary.csv", *summary_rows.summary(settings, everything, all_scores(results)))
        write_rows(job.out / "associations.csv", *summary_rows.associations(everything))
        write_rows(job.out / "ica_stability.csv", *summary_rows.ica_stability(everything))
    save(job.out / "advice.json", advice)

    (job.out / "recommended").mkdir()
    for ranking, recommendation in zip(everything, advice.recommendations, strict=True):
        chosen, arrays = ranking.run, ranking.run.score_arrays()
        columns = {name: arrays[name] for name in POINT_SCORES}
        untested = np.full((len(GROUP_COLUMNS), len(chosen.embedding())), np.nan)
        groups = ranking.groups(ranking.ranked[0]) if recommendation.grouping else untested
        columns |= dict(zip(GROUP_COLUMNS, groups, strict=True))
        write_embedding(job.out / recommendation.file, results.data(chosen), chosen.embedding(), columns)
