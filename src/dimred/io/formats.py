"""Which format a file has, and which files a folder stands for, from names alone."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from dimred.common.text import natural_order

Format = Literal[
    "text", "excel", "arff", "parquet", "feather", "jsonl", "r", "npy", "npz", "mat", "mtx", "10x", "h5",
    "h5ad", "spss", "stata", "fcs", "idx", "images", "wav",
]  # fmt: skip


class Traits(NamedTuple):
    endings: tuple[str, ...]
    libraries: tuple[str, ...]
    """The distributions that its reader uses, besides NumPy."""
    bytes_per_value: int
    """A low guess, so that sizes come out high."""


FORMATS: dict[Format, Traits] = {
    "text": Traits((), ("charset-normalizer", "pyarrow"), 4),
    "excel": Traits((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), ("pyarrow", "python-calamine"), 3),
    "arff": Traits((".arff",), ("charset-normalizer", "pyarrow"), 2),
    "parquet": Traits((".parquet", ".pq"), ("pyarrow",), 2),
    "feather": Traits((".feather", ".arrow", ".ipc"), ("pyarrow",), 2),
    "jsonl": Traits((".jsonl", ".ndjson", ".json"), ("pyarrow",), 4),
    "r": Traits((".rds", ".rda", ".rdata"), ("pandas", "pyarrow", "rdata", "scipy", "xarray"), 1),
    "spss": Traits((".sav", ".zsav"), ("pyarrow", "pyreadstat"), 1),
    "stata": Traits((".dta",), ("pyarrow", "pyreadstat"), 1),
    "npy": Traits((".npy",), (), 4),
    "npz": Traits((".npz",), ("scipy",), 1),
    "mat": Traits((".mat",), ("h5py", "scipy"), 1),
    "mtx": Traits((".mtx",), ("scipy",), 8),
    "10x": Traits((), ("scipy",), 8),
    "h5": Traits((".h5", ".hdf5", ".loom"), ("h5py", "scipy"), 1),
    "h5ad": Traits((".h5ad",), ("h5py", "scipy"), 2),
    "fcs": Traits((".fcs", ".lmd"), ("flowio",), 2),
    "idx": Traits((".idx", "-ubyte"), (), 1),
    "images": Traits((".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".webp"), ("pillow",), 1),
    "wav": Traits((".wav", ".rf64"), ("soundfile",), 2),
}
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
_TENX_PART = re.compile(r"(?P<prefix>.*)(?P<part>matrix|features|genes|barcodes)(?P<suffix>.*)\.(mtx|tsv)")


class TenxSample(NamedTuple):
    matrix: Path
    features: Path
    barcodes: Path


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in COMPRESSED


def plain_name(path: Path) -> str:
    """The name in lower case, without the ending of a compressor."""
    return (path.stem if is_compressed(path) else path.name).lower()


def format_of(path: Path) -> Format:
    """Delimited text has too many endings to list, so it is what remains."""
    if path.is_dir():
        if not _within(path, "wav") and _within(path, "mtx"):
            return "10x"
        folders: tuple[Format, ...] = ("wav", "fcs", "parquet", "images")
        return next((kind for kind in folders if _within(path, kind)), "10x")
    name = plain_name(path)
    kind: Format = next((each for each, traits in FORMATS.items() if name.endswith(traits.endings)), "text")
    if kind == "mtx" and all(file.is_file() for file in _tenx_sample(path)):
        return "10x"
    return kind


def members(path: Path, kind: Format) -> list[Path]:
    """The files that reading `path` opens."""
    if kind == "10x" and path.exists():
        return list(dict.fromkeys(file for sample in tenx_samples(path) for file in sample))
    return _within(path, kind) if path.is_dir() else [path]


def tenx_samples(path: Path) -> list[TenxSample]:
    """One for a matrix file, or one for each matrix in a folder."""
    return list(map(_tenx_sample, _within(path, "mtx") if path.is_dir() else [path]))


def sample_name(matrix: Path) -> str:
    """What sets a matrix file's name apart from Cell Ranger's own."""
    stem = (matrix.stem if is_compressed(matrix) else matrix.name).rpartition(".")[0]
    return re.sub("[_.-]?matrix", "", stem, flags=re.IGNORECASE).strip("_.-") or stem


def _tenx_sample(matrix: Path) -> TenxSample:
    """The siblings that share the matrix's prefix and suffix. An absent one gets its usual name."""
    own = _TENX_PART.fullmatch(plain_name(matrix))
    affixes = (own["prefix"], own["suffix"]) if own else None
    siblings = sorted(matrix.parent.glob("[!.]*")) if own and matrix.is_file() else []
    parts = [(file, found) for file in siblings if (found := _TENX_PART.fullmatch(plain_name(file)))]
    samples = {(found["prefix"], found["suffix"]) for _, found in parts if found["part"] == "matrix"}

    def sibling(*names: str) -> Path:
        named = {(found["prefix"], found["suffix"]): file for file, found in parts if found["part"] in names}
        shared = [file for key, file in named.items() if key not in samples]
        if affixes in named:
            return named[affixes]
        if len(shared) == 1 and (len(samples) == 1 or "genes" in names):  # GEO may list the genes once
            return shared[0]
        return matrix.with_name(f"{matrix.name.rpartition('matrix')[0]}{names[0]}.tsv.gz")

    return TenxSample(matrix, sibling("features", "genes"), sibling("barcodes"))


def _within(folder: Path, kind: Format) -> list[Path]:
    """Parquet's parts and images may lie in subfolders. Spark's and others' bookkeeping is hidden."""
    nested = kind in ("parquet", "images")
    hidden = (".", "_") if kind == "parquet" else (".", "__MACOSX")
    found = []
    for path in sorted(
        folder.iterdir(), key=lambda path: natural_order(path.name) if nested else (path.name,)
    ):
        if path.name.startswith(hidden):
            continue
        if path.is_dir():
            found += _within(path, kind) if nested else []
        elif plain_name(path).endswith(FORMATS[kind].endings):
            found.append(path)
    return found
