import json
import re

import jsonschema
import pytest
import yaml

from tools.generate import ROOT, generated


def test_generated_files_have_not_drifted_from_the_declarations():
    assert [path.name for path, text in generated().items() if path.read_text() != text] == [], "make docs"


def test_the_schema_accepts_the_example_and_catches_a_wrong_key():
    schema = json.loads((ROOT / "workflow/schemas/config.schema.json").read_text())
    config = yaml.safe_load((ROOT / "config.yaml").read_text())
    jsonschema.validate(config, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(config | {"experiments": [{"method": "pca", "perplexity": 5}]}, schema)


def test_links_between_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", ROOT / "results/README.md", *ROOT.glob("docs/**/*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    "page", ["README.md", "docs/estimators.md", "docs/scores.md", "docs/methods/neighbors.md"]
)
def test_the_python_examples_that_need_no_files_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
