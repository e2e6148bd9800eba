"""A config set against a results folder, planned as far as its checkpoints have run."""

from dataclasses import asdict
from itertools import chain
from pathlib import Path

from dimred import WORKFLOW
from dimred.common.files import read_json
from dimred.common.hashing import signature
from dimred.common.records import from_json, to_json
from dimred.config.grid import RunSpec
from dimred.config.load import Config, load_config
from dimred.config.variants import Variant
from dimred.io.source import local
from dimred.planning.plan import Plan, numeric_code, published_steps
from dimred.planning.sources import Sources
from dimred.planning.task import Task, step_code
from dimred.steps.digest import digests
from dimred.steps.specs import PreparedVariant, Request
from dimred.store.layout import PUBLISHED
from dimred.store.manifest import is_there


class Study:
    def __init__(self, config: Config, root: Path, name: str = "config") -> None:
        self.config, self.root, self.name = config, root, name
        self.files = config.input_files()
        self.steps = ["paper"] if name == "paper" else published_steps(config)
        """Those that publish its tables and figures."""
        self.failures: dict[int, str] = {}
        """The runs that a partial run gives up on, by their position and with the reason."""
        self._signatures: object = None
        self._sources: Sources | None = None
        self._plan: Plan | None = None
        self._code = numeric_code(config)  # now, so that a wrong import path is an error of the config

    @property
    def sources(self) -> Sources:
        """For the user's files as they are now. A rule of the user's may change them while Snakemake runs."""
        if self._sources is None or self._signatures != self._sign():
            self.files = self.config.input_files()
            self._signatures, self._plan = self._sign(), None
            self._sources = Sources(self.config, digests(map(str, self.files)))
        return self._sources

    def _sign(self) -> list[object]:
        return [path.exists() and signature(path) for path in self.files]

    def has_digests(self, task: Task) -> bool:
        """Whether the checkpoint `digest` has seen the user's files as they are now."""
        is_done = is_there(self.root, task.step, task.name)
        return is_done and read_json(self.root / task.output) == digests(task.spec)

    def prepared(self, entry: str) -> list[PreparedVariant] | None:
        """What a data set's checkpoint has made, or None unless all of it is there."""
        task = self.sources.prepare[entry]
        if not (self.root / task.output).exists() or not is_there(self.root, task.step, task.name):
            return None
        made = from_json(list[PreparedVariant], read_json(self.root / task.output))
        parts = (part for each in made for part in (("data", each.name), ("values", each.values)))
        return made if all(is_there(self.root, *part) for part in parts) else None

    @property
    def awaited(self) -> list[str]:
        """The data sets whose checkpoints the plan needs."""
        if not self.failures:
            return self.config.used
        runs = enumerate(self.config.runs)
        return list(dict.fromkeys(run.data.entry for position, run in runs if position not in self.failures))

    @property
    def plan(self) -> Plan | None:
        """None until every data set is prepared."""
        if self.sources and self._plan is None and all(map(self.prepared, self.awaited)):
            self._plan = self.plan_so_far()
        return self._plan

    def plan_so_far(self) -> Plan:
        """The runs of the data sets that are prepared."""
        prepared: dict[Variant, PreparedVariant] = {}
        for entry in self.awaited:
            by_name = {each.name: each for each in self.prepared(entry) or ()}
            prepared |= {
                each: by_name[self.sources.folders[each]] for each in self.config.variants[entry] if by_name
            }
        return Plan(self.config, prepared, self.sources.digests, self.failures, self.name == "paper")

    def request(self) -> Request:
        steps = [step for step in PUBLISHED if (step == "paper") == (self.name == "paper")]
        cached = ["neighbors", "publish", "components", *["groups", "draw"] * (self.name != "paper")]
        code = self._code | {step: step_code(step) for step in cached + steps}
        return Request(
            name=self.name,
            config=to_json(self.config.resolved()),
            code={name: identity.key for name, identity in code.items()},
            inputs=self.sources.digests,
            failed=self.failures,
            steps=steps,
        )

    def embedding_request(self, name: str, run: RunSpec) -> Request:
        """It names one run, so that the rules which read its embedding do not follow the others."""
        files = [*chain(*run.data.spec.files().values()), *map(local, run.files)]
        fit = {key: getattr(run, key) for key in ("method", "parameters", "seed", "control")}
        return Request(
            name=name,
            config=to_json(fit | {"data": asdict(run.data.spec)}),
            code={part: self._code[part].key for part in ("prepare", "space", run.method)},
            inputs={str(file): self.sources.digests[str(file)] for file in files},
            failed={},
            steps=[],
        )


def paper_study(root: Path) -> Study:
    return Study(load_config(Path(WORKFLOW).with_name("paper.yaml")), root, "paper")
