"""Find the supported groups of one data set's maps, once for the advice and the figures."""

import numpy as np

from dimred.advice.ranking import rankings
from dimred.advice.setting import group_runs
from dimred.common.files import write_json
from dimred.metrics.groups import SampleGroups
from dimred.steps.job import Job
from dimred.steps.specs import ShowSpec


def run(job: Job[ShowSpec]) -> None:
    found: dict[str, SampleGroups] = {}
    for own in rankings(job.results, group_runs(job.results)).values():
        for ranking in own:
            ranking.groups(ranking.ranked[0])
            for setting in ranking.settings:
                ranking.checks(setting)  # it examines the maps whose verdict depends on their groups
            found |= ranking.inspector.examined
    for name, groups in found.items():
        np.save(job.out / f"{name}.npy", np.array(groups, np.int32))
    write_json(job.out / "groups.json", list(found))
