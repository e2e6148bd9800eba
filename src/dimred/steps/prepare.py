"""Read a data set once, and prepare those of its variants that are not there yet."""

from dataclasses import fields
from pathlib import Path

from dimred.common.files import read_json, write_json
from dimred.common.hashing import key_of
from dimred.common.records import from_json, to_json
from dimred.io.raw import Raw
from dimred.io.reading import read_dataset
from dimred.io.source import Source
from dimred.numerics.arrays import is_sparse
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.prepare import prepare_all_features, prepare_raw
from dimred.preprocessing.settings import DatasetSpec
from dimred.steps.job import Job
from dimred.steps.specs import PreparedVariant, PrepareSpec
from dimred.store.data import ALL_FEATURES, move_values, point_to_values, save_prepared
from dimred.store.layout import folder_path
from dimred.store.manifest import checksum, is_there

_SUMMARY = "variant.json"
_MOST_UNSELECTED = 30_000_000
"""Up to so many stored values, all features are kept to colour by. More would slow the way to a first map."""


def run(job: Job[PrepareSpec]) -> None:
    made, by_reading = {}, dict[str, list[str]]()
    for name, spec in job.spec.variants.items():
        if not job.spec.again and (existing := _existing(job.root, name)):
            made[name] = existing
        else:
            by_reading.setdefault(_reading(spec), []).append(name)
    for names in by_reading.values():
        download = job.spec.download.get(names[0])
        raw = read_dataset(job.spec.variants[names[0]], job.root / download if download else None)
        for name in names:
            spec, is_last = job.spec.variants[name], name == names[-1]
            keeps_all = _keeps_all_features(raw, spec)
            prepared = prepare_raw(raw, spec, overwrite=is_last and not keeps_all)
            made[name] = _save(job, name, prepared)
            if keeps_all:
                save_prepared(
                    job.further["data", name] / ALL_FEATURES, prepare_all_features(raw, spec, is_last)
                )
            print(*prepared.summary, sep="\n")
    write_json(job.out / "variants.json", [to_json(made[name]) for name in job.spec.variants])


def _keeps_all_features(raw: Raw, spec: DatasetSpec) -> bool:
    n, d = raw.X.shape
    size = raw.X.nnz if is_sparse(raw.X) and not (spec.vst or spec.clr or spec.snv) else n * d
    selects = (spec.highly_variable or d) < d or (spec.most_variable or d) < d
    is_small = size * min(spec.subsample or n, n) <= _MOST_UNSELECTED * n
    return selects and (is_small if spec.store_all_features is None else spec.store_all_features)


def _existing(root: Path, name: str) -> PreparedVariant | None:
    if not is_there(root, "data", name):
        return None
    variant = from_json(PreparedVariant, read_json(root / folder_path("data", name) / _SUMMARY))
    return variant if is_there(root, "values", variant.values) else None


def _reading(spec: DatasetSpec) -> str:
    """Equal for variants that can share one reading."""
    keys = {field.name: getattr(spec, field.name) for field in fields(Source)}
    keys |= {} if spec.generator else {"seed": None}
    keys |= {} if spec.metadata else {"missing": None}
    return key_of([keys, spec.batch, spec.distance == "precomputed"])


def _save(job: Job[PrepareSpec], name: str, prepared: Prepared) -> PreparedVariant:
    """The values go into a folder named by their digest, so that fits outlive a change of annotations."""
    data, values = job.new_draft(), job.new_draft()
    save_prepared(data, prepared)
    files = move_values(data, values)
    digest = key_of({file.relative_to(values).as_posix(): checksum(file) for file in files})[:24]
    point_to_values(data, f"../../{folder_path('values', digest)}")
    parts = [prepared, *filter(None, [prepared.held_out])]
    variant = PreparedVariant(
        name,
        digest,
        samples=prepared.X.shape[0],
        features=prepared.X.shape[1],
        megabytes=sum(file.stat().st_size for file in files) / 1e6,
        ids=key_of([part.ids.tolist() for part in parts]),
        batches=key_of(to_json(prepared.batches)),
        labels=key_of(to_json([(part.metadata.get(part.label or ""), part.sources) for part in parts])),
    )
    write_json(data / _SUMMARY, to_json(variant))
    job.further["values", digest], job.further["data", name] = values, data
    return variant
