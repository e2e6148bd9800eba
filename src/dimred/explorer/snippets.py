"""The lines of the config with which the pipeline makes the embedding that the page shows."""

from math import inf
from pathlib import Path
from typing import Any

import yaml

from dimred.explorer.library import Offer
from dimred.explorer.trial import Trial
from dimred.methods import get_method


def config_snippets(config: Path, offer: Offer, trial: Trial) -> list[dict[str, str]]:
    """Each with the `lines` and `where` they go. They are indented as the config's own entries are."""
    # In a config a list is a grid axis, so a value that is itself a list goes inside another.
    values = {key: [value] if isinstance(value, tuple) else value for key, value in trial.values.items()}
    seeds = {"seeds": [trial.seed]} if get_method(trial.method).random else {}
    experiment = _flow({"method": trial.method, "datasets": [offer.entry or offer.name], **values, **seeds})
    entries = {} if offer.entry else {"datasets": _flow({offer.name: offer.spec.given()})[1:-1]}
    entries["experiments"] = experiment
    if not config.exists():
        lines = f"datasets:\n  {entries['datasets']}\nexperiments:\n  - {experiment}\n"
        return [{"where": f"Save this as {config.name}.", "lines": lines}]
    root: Any = yaml.compose(config.read_bytes(), yaml.SafeLoader)
    sections = {key.value: node for key, node in root.value}
    return [_addition(config.name, section, sections[section], entry) for section, entry in entries.items()]


def _addition(file: str, section: str, node: yaml.CollectionNode, entry: str) -> dict[str, str]:
    if node.flow_style:
        return {"where": f"Add this inside the brackets of {section} in {file}.", "lines": f"{entry},\n"}
    dash = "- " if isinstance(node, yaml.SequenceNode) else ""
    lines = f"{' ' * node.start_mark.column}{dash}{entry}\n"
    return {"where": f"Add this line under {section} in {file}.", "lines": lines}


def _flow(entry: dict[str, Any]) -> str:
    """YAML on one line."""
    return yaml.safe_dump(
        entry, sort_keys=False, allow_unicode=True, default_flow_style=True, width=inf
    ).strip()
