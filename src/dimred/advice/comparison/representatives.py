"""Which runs stand for a method on one data set: its default setting, or the best of its grid."""

from dataclasses import replace

from dimred.advice.choose import rank
from dimred.advice.setting import Setting
from dimred.advice.titles import changed_parameters
from dimred.store.runs import Run


def default_setting(grid: list[Setting], planned: list[Run]) -> Setting | None:
    """The setting that has the default of every parameter that the config varies.

    `planned` includes skipped and failed runs, so that a grid's only survivor is not taken for its default.
    """
    changes = [changed_parameters(run) for run in planned]
    fixed = {
        key: value
        for key, value in changes[0].items()
        if all(each.get(key, ...) == value for each in changes)
    }
    return next((setting for setting in grid if changed_parameters(setting.first) == fixed), None)


def best_setting(grid: list[Setting], score: str) -> Setting | None:
    """The best setting on the first half of the seeds, with only its runs on the other seeds.

    A winner's own score is too high by the luck that made it win. Seeds of the data are split if there
    are several, and else those of the method. None if a choice among random runs has no seed to spare.
    A held-out score takes no part in the choice, which goes by the same score of the fitted rows.
    """
    fitted = score.removeprefix("holdout_")
    score = fitted if all(setting.has(fitted) for setting in grid) else score
    runs = [run for setting in grid for run in setting.runs]
    by_data = len({run.variant.get("seed") for run in runs}) > 1

    def replicate(run: Run) -> int | None:
        return run.variant["seed"] if by_data else run.seed

    seeds = sorted({seed for run in runs if (seed := replicate(run)) is not None})
    if len(seeds) < 2:
        return None if seeds and len(grid) > 1 else rank(grid, score)[0]
    choosing, reported = {None, *seeds[: len(seeds) // 2]}, {None, *seeds[len(seeds) // 2 :]}
    halves: dict[Setting, Setting] = {}
    for setting in grid:
        first, second = (
            [run for run in setting.runs if replicate(run) in half] for half in (choosing, reported)
        )
        if first and second:
            halves[replace(setting, runs=first)] = replace(setting, runs=second)
    return halves[rank([*halves], score)[0]] if halves else None
