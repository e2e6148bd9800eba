"""A workflow in which one rule of the user's makes the data, and another reads an embedding."""

import sys

import numpy as np
from sklearn.decomposition import PCA

CONFIG = {
    "datasets": {"made": {"path": "made.npy", "standardize": False}},
    "experiments": [{"method": "pca", "k": [1, 2]}],
}
OURS = {
    "include": 'configfile: "config.yaml"\ninclude: dimred.WORKFLOW',
    "module": f"""module embed:
    snakefile: dimred.WORKFLOW
    config: {CONFIG}

use rule * from embed as embed_*
pipeline = embed.pipeline""",
}
MAKE = "import numpy as np; np.save('made.npy', np.load('seed.npy') * np.loadtxt('scale.txt'))"
SNAKEFILE = """
import dimred
{ours}

rule all:
    default_target: True
    input: "mine.npy", "results/metrics.csv", "results/runs/notes/mine.txt"

rule make_data:
    input: "seed.npy", "scale.txt"
    output: "made.npy"
    shell: "{python} make.py"

rule use_embedding:
    input: pipeline.embedding(dataset="made", method="pca", k=2)
    output: "mine.npy"
    shell: "cp {{input}} {{output}}"

rule among_the_runs:
    output: touch("results/runs/notes/mine.txt")
"""


def compose(project, way):
    project.configure(CONFIG).save("seed.npy")
    (project.folder / "make.py").write_text(MAKE)
    (project.folder / "scale.txt").write_text("1")
    (project.folder / "Snakefile").write_text(SNAKEFILE.format(ours=OURS[way], python=sys.executable))


def check_composed(project, scale):
    expected = PCA(2).fit_transform(scale * np.load(project.folder / "seed.npy"))
    np.testing.assert_allclose(abs(np.load(project.folder / "mine.npy")), abs(expected), atol=1e-9)
    np.testing.assert_array_equal(project.embedding(k="2"), np.load(project.folder / "mine.npy"))
