"""The keys of a data set that say where it comes from and how to read it.

Snakemake imports this while parsing, so it opens no data.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import declared, parameter
from dimred.common.text import slug
from dimred.io.formats import FORMATS, Format, format_of, is_compressed, members

_SOURCES = ("builtin", "generator", "path", "url", "openml")
_FILE = ("path", "url")
_ONLY_WITH: dict[str, tuple[str, ...]] = {
    "sha256": ("url",),
    "format": _FILE,
    "transpose": _FILE,
    "sheet": ("excel",),
    "layer": ("npz", "mat", "r", "h5", "h5ad"),
    "obsm": ("h5ad", "h5"),
    "header": ("text", "excel"),
    "decimal": ("text", "excel", "metadata"),
    "encoding": ("text", "arff", "jsonl", "metadata"),
    "sources": _FILE,
    "n": ("generator",),
    "noise": ("generator",),
    "noise_features": ("generator",),
    "arguments": ("generator",),
    "seed": ("generator", "subsample", "holdout"),
}
"""A key needs one of these: another key, or a format."""

_BUILTIN_SHAPES = {"iris": (150, 4), "wine": (178, 13), "breast_cancer": (569, 30), "digits": (1797, 64)}


class Shape(NamedTuple):
    """A generator's defaults."""

    samples: int
    features: int
    noise: float = 0


GENERATORS = {
    "gaussian": Shape(500, 2),
    "rings": Shape(400, 2, noise=0.05),
    "swiss_roll": Shape(1500, 3, noise=0.05),
    "s_curve": Shape(1500, 3),
    "gaussian_mixture": Shape(1200, 20),
    "hierarchical_mixture": Shape(1200, 20),
    "unequal_mixture": Shape(1200, 20),
    "branching": Shape(1400, 20),
    "uniform_sources": Shape(2000, 2),
    "mixed_signals": Shape(2000, 3),
}
_OUTSIDE_GENERATOR = Shape(20_000, 50)
"""A guess, for the resources of jobs."""
READING_KEYS = (
    *("layer", "obsm", "encoding", "decimal", "header", "transpose"),
    *("id", "label", "features", "exclude", "missing", "missing_codes"),
)
"""The keys that also apply to a file of new samples."""
_COMPRESSION_RATIO, _IMAGE_COMPRESSION_RATIO = 4, 10
_UNKNOWN_VALUES = 50_000_000
_GUESSED_FEATURES = 50


@dataclass(frozen=True)
class Source:
    builtin: Literal["iris", "wine", "breast_cancer", "digits"] | None = parameter(
        None, "A small data set that comes with scikit-learn."
    )
    generator: str | None = parameter(
        None, f"Seeded artificial data: {', '.join(GENERATORS)}, or the import path of your own function."
    )
    path: str | tuple[str, ...] | None = parameter(
        None,
        "A file, a folder (10x, Parquet, FCS, images, WAV) or WAV files, from the working directory.",
    )
    url: str | None = parameter(None, "The http or https address of a file, which is fetched once.")
    sha256: str | None = parameter(None, "The SHA-256 checksum of the file at `url`.")
    openml: int | None = parameter(None, "The id of an OpenML data set, which is fetched once.", at_least=1)

    n: int | None = parameter(
        None, "Samples to generate. Each generator has its own default.", at_least=4, at_most=100_000_000
    )
    noise: float | None = parameter(
        None,
        "Standard deviation of Gaussian noise on generated data. Unset, 0.05 on `rings` and `swiss_roll`, "
        "and otherwise 0.",
        at_least=0,
    )
    noise_features: int = parameter(
        0, "Add this many features of unit Gaussian noise to generated data.", at_least=0, at_most=100_000
    )
    arguments: dict[str, Any] | None = parameter(None, "Further arguments of the generator, by name.")
    seed: int = parameter(0, "Seed of the generator and of `subsample`.", at_least=0)

    format: Format | None = parameter(None, "The file's format, where its name does not tell.")
    sheet: str | None = parameter(None, "The Excel sheet, by name. Unset, the first that holds numbers.")
    layer: str | None = parameter(
        None, "The array of a file that holds several, or the layer of an `.h5ad` file."
    )
    obsm: str | None = parameter(None, "A stored representation in an `.h5ad` file, to read in place of `X`.")
    encoding: str | None = parameter(None, "A text encoding other than UTF-8, UTF-16 and Windows-1252.")
    decimal: Literal[".", ","] | None = parameter(None, "The decimal mark, where a table leaves it in doubt.")
    header: bool | None = parameter(
        None, "Whether the table's first row names the columns. Set it when the names are numbers."
    )
    transpose: bool | None = parameter(
        None, "Whether the file has features in rows. Unset, only known layouts do."
    )

    id: str | None = parameter(None, "The column that names the samples. Unset, a column called id or index.")
    label: str | None = parameter(None, "The column that colours plots and feeds label scores. No feature.")
    features: tuple[str, ...] = parameter(
        (), "The features, by name or by a pattern such as `ASV*`. A table's other columns become metadata."
    )
    exclude: tuple[str, ...] = parameter((), "Columns to keep as metadata instead of using them as features.")
    exclude_samples: tuple[str, ...] = parameter(
        (), "The ids of samples to leave out, such as a row of totals."
    )
    metadata: str | None = parameter(None, "A sample sheet, joined by id; or an array of labels, in order.")
    sources: str | None = parameter(
        None, "The true sources of a mixture, samples in rows, to score recovery."
    )

    missing_codes: dict[str, tuple[float, ...]] | tuple[float | str, ...] | None = parameter(
        None, "Further values that mean missing: a list, or a list of numbers per column. `[]` means none."
    )
    max_missing: float | None = parameter(
        None,
        "Drop the features, and then the samples, with a larger share of missing values.",
        at_least=0,
        at_most=1,
    )
    missing: Literal["drop", "mean", "median"] | None = parameter(
        None, "Drop rows with missing or infinite values, or fill these in. Unset, they are an error."
    )

    def __post_init__(self) -> None:
        given = self.given()
        named = [key for key in _SOURCES if key in given]
        if len(named) != 1:
            found = f"found {' and '.join(named)}" if named else "found none"
            raise UserError(f"give exactly one of {', '.join(_SOURCES)}; {found}.")
        if self.generator is not None and self.generator not in GENERATORS and "." not in self.generator:
            raise UserError(
                f"there is no generator {self.generator!r}. {suggest(self.generator, GENERATORS)} "
                "A function of your own is written module.function."
            )
        if self.path is not None and not (self.path and all(self.path)):
            raise UserError("path is empty. Name a file.")
        if len(self.paths) > 1 and any((self.format or format_of(path)) != "wav" for path in self.paths):
            raise UserError("path may be a list only for WAV files, one per microphone.")
        if self.url is not None:
            if not re.match(r"https?://[^/\[\]]", self.url, re.IGNORECASE):
                raise UserError("url must start with https:// or http://. For a local file, use path.")
            if not re.fullmatch(r"[0-9a-fA-F]{64}", self.sha256 or ""):
                raise UserError("url needs sha256, the 64 hexadecimal digits that `sha256sum FILE` prints.")
        if self.layer and self.obsm:
            raise UserError("layer and obsm each name the matrix to read. Remove one.")
        for key in given:
            if not self.accepts(key):
                raise UserError(f"{key} applies only with {' or '.join(_ONLY_WITH[key])}. Remove it.")

    def accepts(self, key: str) -> bool:
        """Whether a key applies to this source."""
        return key not in _ONLY_WITH or not {*self.given(), self.file_format}.isdisjoint(_ONLY_WITH[key])

    @property
    def named_columns(self) -> set[str]:
        """The columns that keys take out of the features."""
        names = (self.id, self.label, getattr(self, "batch", None), *self.exclude, *self.encoded)
        return {name for name in names if name}

    @property
    def is_distance_matrix(self) -> bool:
        return getattr(self, "distance", None) == "precomputed"

    def given(self) -> dict[str, Any]:
        """The keys that differ from their defaults."""
        defaults = {name: declaration.default for name, declaration in declared(type(self)).items()}
        return {name: getattr(self, name) for name in defaults if getattr(self, name) != defaults[name]}

    @property
    def encoded(self) -> tuple[str, ...]:
        """The columns that are read as metadata, and that preparation then turns into features."""
        return ()

    @property
    def paths(self) -> list[Path]:
        names = [self.path] if isinstance(self.path, str) else self.path or ()
        return [local(name) for name in names]

    @property
    def file_format(self) -> Format | None:
        if self.download:
            return self.format or format_of(Path("/", self.download["file"]))
        if self.format or not self.paths:
            return self.format
        kind = format_of(self.paths[0])
        return "mtx" if kind == "10x" and self.transpose and self.paths[0].is_file() else kind

    @property
    def download(self) -> dict[str, Any] | None:
        """What to fetch, and the name of the `file` that it becomes."""
        if self.openml:
            return {"openml": self.openml, "file": f"openml-{self.openml}.arff"}
        if self.url and self.sha256:
            name = unquote(urlsplit(self.url).path).rpartition("/")[2]
            return {
                "url": self.url,
                "sha256": self.sha256.lower(),
                "file": slug(f"download-{name[-40:]}", 200),
            }
        return None

    def files(self) -> dict[str, list[Path]]:
        """Per key, every local file that reading will open. One that does not exist yet stands for itself."""
        kind = self.file_format
        own = {"path": [file for path in self.paths for file in members(path, kind)]} if kind else {}
        beside = {key: members(path, format_of(path)) for key, path in self._beside().items()}
        return {key: files for key, files in (own | beside).items() if files}

    def folders(self) -> list[Path]:
        return [path for path in (*self.paths, *self._beside().values()) if path.is_dir()]

    def libraries(self) -> list[str]:
        """The distributions that reading this data set may use."""
        formats = [self.file_format, *map(format_of, self._beside().values())]
        used = {library for kind in formats if kind for library in FORMATS[kind].libraries}
        if any(path.suffix.lower() == ".zst" for path in (*self.paths, *self._beside().values())):
            used.add("pyarrow")
        return sorted(used | {"numpy"} | ({"scikit-learn"} if self.builtin else set()))

    def _beside(self) -> dict[str, Path]:
        return {key: local(name) for key in ("metadata", "sources") if (name := getattr(self, key))}

    def shape_hint(self) -> tuple[int, int]:
        if self.builtin:
            return _BUILTIN_SHAPES[self.builtin]
        if self.generator:
            shape = GENERATORS.get(self.generator, _OUTSIDE_GENERATOR)
            return self.n or shape.samples, shape.features + self.noise_features
        files = [file for file in self.files().get("path", ()) if file.is_file()]
        size = sum(file.stat().st_size * (_COMPRESSION_RATIO if is_compressed(file) else 1) for file in files)
        kind = self.file_format or "text"
        values = size // FORMATS[kind].bytes_per_value if files else _UNKNOWN_VALUES
        if kind == "images" and files:
            return len(files), max(2, _IMAGE_COMPRESSION_RATIO * size // len(files))
        features = max(2, len(files)) if kind == "wav" else _GUESSED_FEATURES
        return max(2, values // features), features


def local(name: str) -> Path:
    return Path(name).expanduser() if name.startswith("~/") else Path(name)
