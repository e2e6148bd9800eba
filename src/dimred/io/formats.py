"""Which format a file has, and which files a folder stands for, from names alone."""

from pathlib import Path
from typing import Literal

Format = Literal["text", "excel", "parquet", "npy", "npz", "mtx", "10x", "h5ad", "idx", "wav"]

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
_ENDINGS: dict[Format, tuple[str, ...]] = {
    "excel": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
    "npy": (".npy",),
    "npz": (".npz",),
    "mtx": (".mtx",),
    "h5ad": (".h5ad",),
    "idx": (".idx", "-ubyte"),
    "wav": (".wav",),
}


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in COMPRESSED


def plain_name(path: Path) -> str:
    """The name in lower case, without the ending of a compressor."""
    return (path.stem if is_compressed(path) else path.name).lower()


def format_of(path: Path) -> Format:
    """Delimited text has too many endings to list, so it is what remains."""
    if path.is_dir():
        return "wav" if recordings(path) else "10x"
    return next((kind for kind, endings in _ENDINGS.items() if plain_name(path).endswith(endings)), "text")


def recordings(folder: Path) -> list[Path]:
    return _ending_in(folder, _ENDINGS["wav"])


def tenx_files(folder: Path) -> list[Path]:
    """The matrix, the genes and the barcodes, perhaps prefixed. An absent one gets its usual name."""
    parts = [("matrix.mtx",), ("features.tsv", "genes.tsv"), ("barcodes.tsv",)]
    return [path for names in parts for path in _ending_in(folder, names) or [folder / f"{names[0]}.gz"]]


def members(path: Path) -> list[Path]:
    """The files that reading `path` opens."""
    return (recordings(path) or tenx_files(path)) if path.is_dir() else [path]


def _ending_in(folder: Path, endings: tuple[str, ...]) -> list[Path]:
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(path for path in visible if plain_name(path).endswith(endings))
