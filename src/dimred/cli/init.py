"""`dimred init`: write a config that runs as it stands, and the Snakefile beside it."""

import math
import textwrap
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from dimred.common.errors import UserError
from dimred.common.text import slug

if TYPE_CHECKING:
    from dimred.cli.guess import Guess
    from dimred.preprocessing.dataset import Prepared

_LARGE = 20_000
"""From this many samples on, the first grid is narrower, so that it still takes minutes."""
_HUGE = 200_000
_OFFERS = {
    "id": "id: NAME  # the column that names the samples",
    "label": "label: NAME  # the column that colours the plots",
    "exclude": "exclude: [NAME]  # columns to keep as metadata, not as features",
    "metadata": "metadata: samples.csv  # a sample sheet, joined by id",
    "transpose": "transpose: true  # if the file has features in rows",
    "standardize": "standardize: false  # if all features share one scale",
}
_AUDIO_OFFERS = {
    "sources": "sources: voices.wav  # the true sources, if you have them, to score the recovery"
}


def init(file: Path | None) -> None:
    config, snakefile = Path("config.yaml"), Path("Snakefile")
    package = files("dimred")
    rules = (package / "Snakefile").read_bytes()
    has_rules = snakefile.is_file() and snakefile.read_bytes() == rules
    for path in [config] if has_rules else [config, snakefile]:
        if path.exists() or path.is_symlink():
            raise UserError(f"{path} exists and is left as it is. Rename it, or start in another folder.")

    text = (package / "example.yaml").read_text("utf-8") if file is None else _config_for(file)
    config.write_text(text, "utf-8")
    if not has_rules:
        snakefile.write_bytes(rules)
    print(f"Wrote {config} and {snakefile}. Check the config, then run: dimred run")


def _config_for(file: Path) -> str:
    from dimred.cli.guess import guess_dataset

    guess, data = guess_dataset(file)
    if data.sample_rate and data.X.shape[1] == 1:
        raise UserError(f"{file} has one channel. Give a folder with one WAV file per microphone.")
    print(*data.summary, *(f"Warning: {warning}" for warning in guess.warnings), sep="\n")
    n = data.X.shape[0]
    lines = [
        "# Run this with `dimred run`, or with `snakemake --cores 8`.",
        "",
        "# Every method with randomness runs once per seed.",
        f"seeds: {[0, 1, 2] if n < _HUGE or data.sample_rate else [0]}",
        "",
        "# Also run a random projection, and each setting on shuffled data, so that scores have a floor.",
        f"controls: {_yaml(n < _LARGE and not data.sample_rate)}",
        "",
        "datasets:",
        *_dataset(slug(file.resolve().name.partition(".")[0], 40), guess, data),
        "",
        "# A list is an axis of the grid. `k` is the output dimension.",
        "experiments:",
        *(f"  - {_yaml(experiment)}" for experiment in _experiments(data)),
    ]
    return "\n".join(lines) + "\n"


def _dataset(name: str, guess: "Guess", data: "Prepared") -> list[str]:
    given = {key: value for key, value in guess.spec.given().items() if key in ("path", *guess.reasons)}
    offers = _AUDIO_OFFERS if data.sample_rate else _OFFERS
    return [
        "  # How the file is read with the keys below. Correct them where this is wrong.",
        *(line for said in (*data.summary, *guess.warnings) for line in _comment(said)),
        f"  {_yaml(name)}:",
        f"    path: {_yaml(given.pop('path'))}",
        *(f"    {key}: {_yaml(value)}  # {_printable(guess.reasons[key])}" for key, value in given.items()),
        *(f"    # {offer}" for key, offer in offers.items() if key not in given),
    ]


def _experiments(data: "Prepared") -> list[dict[str, Any]]:
    n, d = data.X.shape
    if data.sample_rate:
        return [{"method": "ica", "contrast": ["logcosh", "kurtosis"]}, {"method": "pca", "k": d}]
    experiments: list[dict[str, Any]] = [
        {"method": "pca", "k": [k for k in (2, 3) if k <= min(n - 1, d)] or 1}
    ]
    if n < 8:
        return experiments
    perplexities = [5, 30, 100] if n < _LARGE else [30, 100] if n < _HUGE else [30]
    neighbours = [15, 50] if n < _HUGE else [15]
    return [
        *experiments,
        {"method": "kernel_pca", "kernel": "rbf"},
        {
            "method": "tsne",
            "perplexity": sorted({min(each, (n - 1) // 3) for each in perplexities if each < n}),
        },
        {"method": "umap", "n_neighbors": sorted({min(each, n // 2) for each in neighbours})},
    ]


def _yaml(value: Any) -> str:
    """A value on one line, quoted where YAML needs it."""
    style = '"' if isinstance(value, str) and not value.isprintable() else None
    options: Any = {"default_flow_style": True, "allow_unicode": True, "sort_keys": False, "width": math.inf}
    return yaml.safe_dump([value], default_style=style, **options).strip()[1:-1]


def _comment(text: str) -> list[str]:
    return textwrap.wrap(_printable(text), 110, initial_indent="  #   ", subsequent_indent="  #     ")


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
