"""The data sets on offer, as the config and their files are at this moment."""

from collections import OrderedDict
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory, mkdtemp
from threading import Lock
from weakref import finalize

from dimred.common.errors import UserError, suggest
from dimred.common.hashing import key_of
from dimred.common.parameters import declared, resolve
from dimred.config.load import load_config
from dimred.explorer.workspace import Workspace
from dimred.io.download import fetch
from dimred.io.raw import Raw
from dimred.io.reading import read_dataset
from dimred.io.source import GENERATORS
from dimred.metrics.settings import ScoreSettings
from dimred.preprocessing.prepare import prepare_all_features, prepare_raw
from dimred.preprocessing.settings import DatasetSpec
from dimred.store.data import save_prepared

_KEPT = 4
"""How many prepared data sets are kept."""


@dataclass(frozen=True)
class Offer:
    """A data set in the page's menu."""

    name: str
    spec: DatasetSpec
    scores: ScoreSettings
    entry: str | None
    """Its name in the config, which its variants share. None for an example that the config does not have."""

    @property
    def version(self) -> str:
        """It changes with the settings, and with every write to one of the files."""
        statuses = [path.stat() for paths in self.spec.files().values() for path in paths if path.exists()]
        stamps = [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in statuses]
        return key_of([repr(self), stamps])[:16]


class Library:
    """Everything that is derived from a data set lies in one workspace per version, so all of it agrees."""

    def __init__(self, config: Path, folder: Path) -> None:
        self.config, self.folder = config, folder
        self._slots: OrderedDict[str, _Slot] = OrderedDict()
        self._lock = Lock()

    def offers(self) -> dict[str, Offer]:
        """The config's data sets, then the built-in ones (standardized) and the generated ones (not)."""
        offers: dict[str, Offer] = {}
        if self.config.exists():
            config = load_config(self.config)
            for variant in chain(*config.variants.values()):  # of replicates, the first
                offers.setdefault(
                    variant.name, Offer(variant.name, variant.spec, config.scores, variant.entry)
                )
        builtin = declared(DatasetSpec)["builtin"].choices
        examples = {name: resolve(DatasetSpec, {"builtin": name}) for name in builtin}
        examples |= {
            name: resolve(DatasetSpec, {"generator": name, "standardize": False}) for name in GENERATORS
        }
        taken = {*offers, *(offer.entry for offer in offers.values())}
        scores = config.scores if offers else ScoreSettings()
        return offers | {
            name: Offer(name, examples[name], scores, None) for name in examples if name not in taken
        }

    def offer(self, name: str) -> Offer:
        if name not in (offers := self.offers()):
            raise UserError(f"There is no data set {name!r}. {suggest(name, offers)}")
        return offers[name]

    def open(self, offer: Offer) -> Workspace:
        version = offer.version
        with self._lock:
            slot = self._slots[version] = self._slots.pop(version, _Slot())
            while len(self._slots) > _KEPT:
                self._slots.popitem(last=False)
        with slot.lock:  # a second request waits for the first, and other data sets wait for neither
            slot.workspace = slot.workspace or self._prepare(offer)
            return slot.workspace

    def _prepare(self, offer: Offer) -> Workspace:
        spec, raw = offer.spec, _read(offer.spec)
        workspace = Workspace(Path(mkdtemp(dir=self.folder)), spec, offer.scores)
        finalize(workspace, rmtree, workspace.folder, ignore_errors=True)
        save_prepared(workspace.folder / "data", prepare_raw(raw, spec))
        if spec.distance != "precomputed":
            save_prepared(workspace.folder / "features", prepare_all_features(raw, spec, overwrite=True))
        return workspace


class _Slot:
    def __init__(self) -> None:
        self.lock = Lock()
        self.workspace: Workspace | None = None


def _read(spec: DatasetSpec) -> Raw:
    if not spec.download:
        return read_dataset(spec, None)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        fetch(spec.download, Path(folder))
        return read_dataset(spec, Path(folder))
