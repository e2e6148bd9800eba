"""Write the files that follow from the declarations: `python -m tools.generate`, or `make docs`.

A test fails when they have drifted.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from dimred.common.parameters import REQUIRED, declared, describe
from dimred.common.validation import adapter
from dimred.config.figures import FigureSpec
from dimred.config.grid import Scope
from dimred.config.load import Sections
from dimred.config.panels import PanelSpec
from dimred.config.report import ReportSettings
from dimred.config.variants import Comparison, may_be_axis
from dimred.methods import MODULES, get_method
from dimred.metrics.settings import ScoreSettings
from dimred.preprocessing.settings import DatasetSpec

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "dimred"
CONDA_NAMES = {"matplotlib": "matplotlib-base"}


def generated() -> dict[Path, str]:
    page = ROOT / "docs" / "config.md"
    return {
        page: reference(page.read_text()),
        PACKAGE / "workflow" / "schemas" / "config.schema.json": json.dumps(schema(), indent=1) + "\n",
        ROOT / "environment.yml": environment(),
        # Copies, because a source zip cannot carry links.
        PACKAGE / "Snakefile": (ROOT / "Snakefile").read_text(),
        PACKAGE / "example.yaml": (ROOT / "config.yaml").read_text(),
    }


def reference(page: str) -> str:
    """Fill in each table between its two markers."""
    methods = (f"### `{name}`\n\n{table(get_method(name).settings)}" for name in MODULES)
    kinds = (Sections, DatasetSpec, Comparison, ReportSettings, Scope, ScoreSettings, FigureSpec, PanelSpec)
    tables = {kind.__name__: table(kind) for kind in kinds} | {"methods": "\n".join(methods)}
    marked = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(lambda match: match[1] + tables[match[2]] + match[3], page)


def table(kind: Any) -> str:
    lines = ["| Key | Default | Values | Meaning |", "|---|---|---|---|"]
    for name, each in declared(kind).items():
        default = "required" if each.default is REQUIRED else f"`{json.dumps(each.default)}`".replace('"', "")
        values = "; ".join(filter(None, [describe(each.type), each.bounds]))
        only = "".join(f" Only with `{key}: {value}`." for key, value in each.when.items())
        cells = [f"`{name}`", default.replace("`null`", "unset"), values, each.meaning + only]
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


def schema() -> dict[str, Any]:
    """For editors. The workflow itself checks the config against the declarations."""
    whole = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | json_schema(Sections)
    experiment = json_schema(Scope) | {"additionalProperties": True, "allOf": list(method_schemas())}
    whole["properties"]["experiments"] = {"type": "array", "items": experiment}
    dataset = json_schema(DatasetSpec)
    dataset["properties"] |= json_schema(Comparison)["properties"]
    for key in filter(may_be_axis, declared(DatasetSpec)):
        one = dataset["properties"][key]
        dataset["properties"][key] = {"description": one.pop("description")} | one_or_list(one)
    whole["properties"]["datasets"] = {"type": "object", "additionalProperties": dataset}
    whole["properties"]["pathvars"] = {"type": "object"}
    return whole


def method_schemas() -> Iterator[dict[str, Any]]:
    for name in MODULES:
        keys: dict[str, Any] = dict.fromkeys(declared(Scope), True)
        for key, one in json_schema(get_method(name).settings)["properties"].items():
            keys[key] = {"description": one.pop("description")} | one_or_list(one)
        then = {"properties": keys, "additionalProperties": False}
        yield {"if": {"properties": {"method": {"const": name}}}, "then": then}


class UntitledSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema(kind: Any) -> dict[str, Any]:
    return adapter(kind).json_schema(schema_generator=UntitledSchema)


def one_or_list(item: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [item, {"type": "array", "items": item}]}


def environment() -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    conda, pip = [f"python{project['requires-python']}", "pip"], ["-e ."]
    for requirement in project["dependencies"]:
        name = re.split("[<>=]", requirement)[0]
        if name == "snakemake":  # conda-forge does not carry it
            pip.insert(0, requirement)
        else:
            conda.append(requirement.replace(name, CONDA_NAMES.get(name, name)))
    lines = [
        "# Generated from pyproject.toml by `make docs`.",
        "name: dimred",
        "channels:",
        "  - conda-forge",
    ]
    lines += ["  - nodefaults", "dependencies:", *(f"  - {each}" for each in conda), "  - pip:"]
    return "\n".join([*lines, *(f"      - {each}" for each in pip), ""])


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
