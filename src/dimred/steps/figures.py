"""Gather the standard figures of all data sets, and draw the figures that the config declares."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from dimred.common.errors import UserError
from dimred.common.files import read_json, write_json
from dimred.common.parameters import resolve
from dimred.common.text import stems
from dimred.config.figures import FigureSpec
from dimred.figures.picture import Picture, save_pictures
from dimred.steps.job import Job
from dimred.steps.pictures import copy_pictures
from dimred.steps.specs import ShowSpec
from dimred.store.results import Results


def run(job: Job[ShowSpec]) -> None:
    results, folder = job.results, job.out / "figures"
    folder.mkdir()
    for name, own in job.spec.folders.items():
        captions: dict[str, object] = {}
        for drawn in (job.root / part for part in job.spec.drawn[name]):
            shutil.copytree(drawn, folder / own, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
            captions |= read_json(drawn / "captions.json")
        write_json(folder / own / "captions.json", captions)
    save_pictures(folder, _declared(results, folder) if results.config["figures"] else ())
    copy_pictures(folder)


def _declared(results: Results, folder: Path) -> Iterator[Picture]:
    from dimred.figures.declared import draw_declared

    figures = results.config["figures"]
    for name, stem in stems(figures).items():
        try:
            yield draw_declared(results, name, resolve(FigureSpec, figures[name]), folder / stem)
        except UserError as error:
            if not any(run.failure for run in results.runs):
                raise
            print(f"Left out of the partial results: {error}", file=sys.stderr)
