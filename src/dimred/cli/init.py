"""`dimred init`: write a config that runs as it stands, and the Snakefile beside it."""

import math
import textwrap
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from dimred.cli.run import write_workflow_files
from dimred.common.errors import UserError
from dimred.common.hashing import file_digest
from dimred.common.parameters import declared
from dimred.common.text import slug

if TYPE_CHECKING:
    from dimred.cli.kinds.configure import Configured

_OFFERS = {
    "id": "id: NAME  # the column that names the samples",
    "label": "label: NAME  # the column that colours the plots",
    "exclude": "exclude: [NAME]  # columns to keep as metadata, not as features",
    "metadata": "metadata: samples.csv  # a sample sheet, joined by id",
}
_OFFERS_OF_KIND = {
    "table": {
        "transpose": "transpose: true  # if the file has features in rows",
        "standardize": "standardize: false  # if all features share one scale",
    },
    "bulk-rna": {"most_variable": "most_variable: 500  # the genes that DESeq2's plotPCA would use"},
    "single-cell": {"filter": 'filter: ["doublet == false"]  # conditions on the metadata'},
    "cytometry": {"subsample": "subsample: 50000  # for a quick first look"},
}
_ALSO = {
    "bulk-rna": " It includes microarrays and mass spectrometry.",
    "microbiome": " It includes other tables of species.",
    "survey": " It includes other tables of mixed types.",
}
_AUDIO_OFFERS = {
    "sources": "sources: voices.wav  # the true sources, if you have them, to score the recovery"
}


def init(
    file: Path | None, kind: str | None = None, metadata: Path | None = None, label: str | None = None
) -> None:
    if file is None and (kind or metadata or label):
        raise UserError("--kind, --metadata and --label describe a file. Name it: dimred init FILE.")
    config, snakefile = Path("config.yaml"), Path("Snakefile")
    package = files("dimred")
    rules = (package / "Snakefile").read_bytes()
    has_rules = snakefile.is_file() and snakefile.read_bytes() == rules
    for path in [config] if has_rules else [config, snakefile]:
        if path.exists() or path.is_symlink():
            raise UserError(f"{path} exists and is left as it is. Rename it, or start in another folder.")

    if file is None:
        text = (package / "example.yaml").read_text("utf-8")
    else:
        with ThreadPoolExecutor(1) as beside:
            beside.submit(file_digest, file)  # it is remembered, so the first run starts sooner
            text = _config_for(file, kind, metadata, label)
    config.write_text(text, "utf-8")
    write_workflow_files()
    print(f"Wrote {config} and {snakefile}. Check the config, then run: dimred run")


def _config_for(file: Path, kind: str | None, metadata: Path | None, label: str | None) -> str:
    from dimred.cli.kinds.configure import configure
    from dimred.cli.kinds.grid import HUGE, LARGE, first_grid

    found = configure(file, kind, metadata, label)
    spec, n = found.guess.spec, found.samples
    chosen = f"Kind: {found.kind}.{_ALSO.get(found.kind, '')}" + (
        "" if kind else " If that is wrong, start again with --kind."
    )
    print(chosen, *found.summary, *(f"Warning: {warning}" for warning in found.guess.warnings), sep="\n")
    lines = [
        "# Run this with `dimred run`, or with `snakemake --cores 8`.",
        "",
        "# Every method with randomness runs once per seed.",
        f"seeds: {[0, 1, 2] if n < HUGE or found.sound else [0]}",
        "",
        "# Also run a random projection, and each setting on shuffled data, as baselines for the scores.",
        f"controls: {_yaml(n < LARGE and not found.sound and not spec.why_no_controls)}",
        "",
        "report:",
        "  # Lets readers of report.html colour by feature, and so read the values. false keeps them out.",
        "  feature_values: true",
        "",
        "datasets:",
        *_dataset(slug(file.resolve().name.partition(".")[0], 40), found),
        "",
        "# A list is an axis of the grid. `k` is the output dimension.",
        "experiments:",
        *(
            f"  - {_yaml(run)}"
            for run in first_grid(found.kind, spec.distance, n, found.features, found.sound)
        ),
    ]
    return "\n".join(lines) + "\n"


def _dataset(name: str, found: "Configured") -> list[str]:
    guess = found.guess
    keys = sorted(guess.reasons, key=list(declared(type(guess.spec))).index)
    offers = _AUDIO_OFFERS if found.sound else _OFFERS | _OFFERS_OF_KIND.get(found.kind, {})
    if found.batch and not guess.spec.why_no_batch:
        offers = offers | {"batch": f"batch: {_yaml(found.batch)}  # remove the differences between these"}
    return [
        f"  # The kind is {found.kind}, and the file is read as follows. Correct what is wrong.",
        *(line for said in (*found.summary, *guess.warnings) for line in _comment(said)),
        f"  {_yaml(name)}:",
        f"    path: {_yaml(guess.spec.path)}",
        *(line for key in keys for line in _entry(key, getattr(guess.spec, key), guess.reasons[key])),
        *(f"    # {offer}" for key, offer in offers.items() if key not in keys),
    ]


def _entry(key: str, value: Any, reason: str) -> list[str]:
    if not isinstance(value, dict):
        return [f"    {key}: {_yaml(value)}  # {_printable(reason)}"]
    return [
        f"    {key}:  # {_printable(reason)}",
        *(f"      {_yaml(k)}: {_yaml(v)}" for k, v in value.items()),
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
