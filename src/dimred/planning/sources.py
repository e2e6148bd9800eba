"""The first stage of planning: the jobs that turn a config's sources into prepared data."""

from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from dimred.common.hashing import key_of, versions
from dimred.config.code import Identity, our_code, users_code
from dimred.config.load import Config
from dimred.config.variants import Variant
from dimred.io.source import GENERATORS
from dimred.planning import costs
from dimred.planning.task import Task, Tasks, keyed
from dimred.preprocessing.settings import DatasetSpec
from dimred.steps.specs import PrepareSpec

Digests = dict[str, str | None]

_AFTER_PREPARING: dict[str, Any] = {"denoise": False, "rank_by": None}
"""Keys that only later steps read, with values that stand for any."""


class Sources:
    def __init__(self, config: Config, digests: Digests) -> None:
        """`digests` has those of the user's files."""
        self.tasks, self.digests = Tasks(), digests
        self._folders = {
            path for name in config.used for each in config.variants[name] for path in each.spec.folders()
        }
        named = list(dict.fromkeys(str(self._as_named(Path(file))) for file in digests))
        self.digest = [self.tasks.add(Task("digest", keyed("files", named), named))] if named else []
        self.folders: dict[Variant, str] = {}
        """The name of each variant's folder in `data/`."""
        self.prepare = {name: self._prepare(name, config.variants[name]) for name in config.used}

    def _as_named(self, file: Path) -> Path:
        """The folder that the config names, for a file in it. A rule of the user's may make that folder."""
        return next((folder for folder in file.parents if folder in self._folders), file)

    def _prepare(self, entry: str, variants: list[Variant]) -> Task:
        specs, downloads, files = {}, {}, Digests()
        for variant in variants:
            spec = replace(variant.spec, **_AFTER_PREPARING)
            # Files count by their content and their place in a named folder, so that they may move.
            contents = {
                key: [
                    (path.relative_to(self._as_named(path).parent), self.digests[str(path)]) for path in paths
                ]
                for key, paths in spec.files().items()
            }
            name = keyed(entry, asdict(spec) | contents, reading_code(spec, f"datasets.{entry}").key)
            self.folders[variant], specs[name] = name, spec
            files |= {str(path): self.digests[str(path)] for paths in spec.files().values() for path in paths}
            if spec.download:  # known by what it is alone, so that nothing is fetched twice
                downloads[name] = self.tasks.add(
                    Task("fetch", key_of(spec.download)[:16], spec.download, costs.FETCH)
                )
        task = Task(
            "prepare",
            keyed(entry, list(specs)),
            PrepareSpec(specs, {name: fetch.folder for name, fetch in downloads.items()}),
            costs.prepare(list(specs.values())),
            needs={
                "digests": self.digest * bool(files),
                "downloads": list(dict.fromkeys(downloads.values())),
            },
            files=files,
            runs_users_code=any(map(_users_generator, specs.values())),
        )
        return self.tasks.add(task)


def reading_code(spec: DatasetSpec, where: str) -> Identity:
    """The step can reach every reader's library; only those of this data set's reader count."""
    ours = Identity(our_code("dimred.steps.prepare").code, versions(["numpy", "scipy", *spec.libraries()]))
    generator = _users_generator(spec)
    return ours | _generator_code(generator, where, Path.cwd()) if generator else ours


@cache
def _generator_code(path: str, where: str, directory: Path) -> Identity:
    return users_code(path, f"{where}.generator")


def _users_generator(spec: DatasetSpec) -> str | None:
    return None if spec.generator in GENERATORS else spec.generator
