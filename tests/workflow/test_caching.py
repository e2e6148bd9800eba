"""The promise of the product: nothing is computed twice, and nothing stale survives."""

import os
import re
import shutil
from importlib.metadata import version

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import dimred
from dimred.common.errors import UserError
from tests.project import SMALL, TABLE, Project, append


def test_a_second_run_does_nothing(finished):
    outcome = finished.table()
    assert "Nothing to be done" in outcome.text
    assert f"Results are in {finished.results}" in outcome.text


def test_touching_and_copying_files_computes_nothing(small, tmp_path):
    copy = small.copy(tmp_path / "copy")
    assert not copy.table().work
    (copy.folder / "a.npy").touch()
    assert "Nothing to be done" in copy.table("--dry-run").text
    assert not copy.table().work
    assert copy.contents() == small.contents()


def test_one_more_seed_fits_only_the_new_run_and_leaves_the_other_rows_alone(kept):
    before = kept.rows()
    listed = kept.configure(SMALL | {"seeds": [0, 1]}).table("--dry-run").text
    assert re.search(r"reduce +1\n", listed) and "Missing output files: results/fits/ica-" in listed
    assert kept.table().work == {"reduce": 1, "evaluate": 1}
    assert [row for row in kept.rows() if row["seed"] != "1"] == before
    assert len(kept.rows()) == len(before) + 1


def test_one_more_perplexity_fits_one_run_and_seeds_share_a_graph(project):
    def config(*perplexities):
        experiment = {"method": "tsne", "perplexity": list(perplexities)}
        return {"seeds": [0, 1], "datasets": {"wide": {"path": "wide.npy"}}, "experiments": [experiment]}

    project.save("wide.npy", shape=(200, 1600))
    first = project.configure(config(5)).table().jobs
    assert (first["neighbors"], first["reduce"], first["reference"]) == (1, 2, 1)
    before = project.rows()
    second = project.configure(config(20, 5.0)).table().work
    assert second == {"neighbors": 1, "reduce": 2, "evaluate": 2}
    assert project.rows(perplexity="5") == before

    shutil.rmtree(project.results / "cache")
    assert not project.table().work


def test_config_a_then_b_then_a_refits_nothing(kept):
    table_of_a = kept.contents("metrics.csv")
    b = {"datasets": {"a": {"path": "a.npy", "standardize": False}}, "experiments": [{"method": "pca"}]}
    assert kept.configure(b).table().jobs["reduce"] == 1
    expected = PCA(2).fit_transform(np.load(kept.folder / "a.npy"))
    np.testing.assert_allclose(abs(kept.embedding()), abs(expected), atol=1e-9)
    assert not kept.configure(SMALL).table().work
    assert kept.contents("metrics.csv") == table_of_a


def test_a_changed_file_reruns_only_its_runs_even_with_the_same_size_and_an_older_time(kept):
    X = kept.save("b.npy", seed=3)
    os.utime(kept.folder / "b.npy", (1e9, 1e9))
    assert kept.table().work == {"space": 1, "reduce": 1, "evaluate": 1}
    np.testing.assert_allclose(
        abs(kept.embedding(dataset="b")), abs(PCA(2).fit_transform(scale(X))), atol=1e-9
    )


def test_a_changed_method_refits_only_its_runs_and_comments_readers_and_plot_code_refit_nothing(finished):
    package = finished.own_source()
    for edited in ("figures/palette.py", "methods/ica/__init__.py", "io/readers/matrices.py"):
        append(package / edited, "EDITED = 1\n")
    append(package / "methods" / "pca.py", '# a comment\n"""A docstring."""\n')
    before = finished.embedding(method="pca", dataset="a")
    assert finished.table().work == {"reduce": 1, "evaluate": 1}
    np.testing.assert_array_equal(finished.embedding(method="pca", dataset="a"), before)


def test_scoring_code_refits_nothing(finished):
    append(finished.own_source() / "metrics" / "scorer.py", "EDITED = 1\n")
    assert finished.table().work == {"evaluate": 2}


def test_annotations_and_names_refit_nothing_and_show_in_the_runs(project):
    def run(name, label, site):
        rows = (f"s{i},{'uv'[i % 2]},{site}{i % 3},{','.join(map(str, x))}" for i, x in enumerate(X))
        (project.folder / "t.csv").write_text("\n".join(["id,kind,site,a,b,c,d", *rows]))
        datasets = {name: {"path": "t.csv", "label": label}}
        return project.configure({"datasets": datasets, "experiments": [{"method": "kernel_pca"}]}).table()

    X = project.save("unused.npy")
    run("t", "kind", "north")
    (before,) = project.rows()
    assert not run("renamed", "kind", "south").work
    (renamed,) = project.rows(dataset="renamed")
    assert "south2" in (project.results / renamed["path"] / "embedding.csv").read_text()
    assert run("renamed", "site", "south").work == {"evaluate": 1}
    assert project.rows()[0]["silhouette"] != before["silhouette"]
    assert len(list(project.results.glob("values/*"))) == 1


def test_a_new_library_version_reruns_what_uses_it(finished, tmp_path):
    kept = finished

    def upgrade(library):
        record = tmp_path / "site" / f"{library}-99.0.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text(f"Name: {library}\nVersion: {version(library)}.post1\n")
        kept.import_from(record.parent)

    for library in ("matplotlib", "scikit-learn", "pyarrow", "pydantic"):
        upgrade(library)
    assert not kept.table().work
    upgrade("numpy")
    assert kept.table().jobs["reduce"] == 3


def test_deleted_and_truncated_results_are_rebuilt(kept):
    before = kept.contents()
    ica, pca, _ = (kept.results / row["path"] for row in kept.rows())
    shutil.rmtree(ica)
    (pca / "embedding.csv").unlink()
    assert kept.table().jobs["publish"] == 1
    assert kept.contents() == before
    os.truncate(next(kept.results.glob("fits/ica*/embedding.npy")), 100)
    os.truncate(next(kept.results.glob("values/*/X.npy")), 100)
    os.truncate(kept.folder / TABLE, 100)
    assert kept.table().work == {"reduce": 1, "evaluate": 1}
    assert kept.contents() == before


@pytest.mark.parametrize("folder", ["runs/a/ica*", "fits/ica*"])
def test_an_embedding_overwritten_with_other_values_is_not_trusted(finished, small, folder):
    (file,) = finished.results.glob(f"{folder}/embedding.npy")
    np.save(file, np.load(file)[::-1])
    if folder.startswith("runs"):
        with pytest.raises(UserError, match="was changed after dimred made it"):
            dimred.load(finished.results).run(method="ica").embedding()
    finished.configure(SMALL | {"scores": {"sample": 500}}).table()
    assert finished.contents("runs/*/*/*") == small.contents("runs/*/*/*")
    assert [row["trustworthiness"] for row in finished.rows()] == [
        row["trustworthiness"] for row in small.rows()
    ]


def test_scores_follow_an_outside_method_and_the_code_that_it_imports(project):
    project.save("a.npy")
    (project.folder / "helper.py").write_text("import numpy\nnoise = numpy.random.default_rng().normal\n")
    (project.folder / "moody.py").write_text(
        "import os, helper\nclass Moody:\n    def fit_transform(self, X): return helper.noise(X[:, :2])\n"
    )
    experiment = {"method": "moody.Moody", "reads": "weights.txt"}
    (project.folder / "weights.txt").write_text("1")
    project.configure({"datasets": {"a": {"path": "a.npy"}}, "experiments": [experiment]})
    project.table()
    (before,) = project.rows()
    shutil.rmtree(project.results / "fits")
    project.table("--until", "reduce")
    assert project.table().work == {"evaluate": 1}
    assert project.rows()[0]["stress"] != before["stress"]
    (project.folder / "weights.txt").write_text("2")
    assert project.table().work["reduce"] == 1
    append(project.folder / "helper.py", "EDITED = 1\n")
    assert re.search(r"reduce +1", project.table("--dry-run").text)


LATE = """
import importlib, sys
fitted = []
class Late:
    def __init__(self, random_state=0): pass
    def fit_transform(self, X):
        sys.path.append("lib")
        fitted.append(self)
        self.facts_ = {"value": importlib.import_module("far").VALUE, "fits_in_process": len(fitted)}
        return X[:, :2]
"""


def test_a_module_that_a_fit_imports_while_it_runs_is_followed_and_no_state_reaches_the_next_fit(project):
    (project.folder / "late.py").write_text(LATE)
    (far := project.folder / "lib" / "far.py").parent.mkdir()
    far.write_text("VALUE = 2\n")
    config = {"datasets": {"iris": {"builtin": "iris"}}, "experiments": [{"method": "late.Late"}]}
    project.configure(config | {"seeds": [0, 1]}).table(cores=1)
    append(far, "# a comment\n")
    assert not project.table().work
    far.write_text("VALUE = 30\n")
    project.table(cores=1)
    assert [(row["value"], row["fits_in_process"]) for row in project.rows()] == [("30", "1")] * 2


def test_forcing_a_rule_reruns_what_follows_it(finished):
    assert finished.table("--forcerun", "reduce").jobs == {
        "reduce": 3,
        "publish": 2,
        "evaluate": 2,
        "collect": 1,
    }


def test_score_settings_refit_nothing(finished):
    jobs = finished.configure(SMALL | {"scores": {"n_neighbors": [10, 5]}}).table().work
    assert jobs == {"evaluate": 2}
    assert all(row["trustworthiness_5"] for row in finished.rows())


def test_configfile_replaces_the_config_and_a_run_does_not_depend_on_the_grid(finished, small):
    mine = {
        "datasets": {"b": {"path": "b.npy"}},
        "experiments": [{"method": "pca", "k": 2.0}],
        "results": "my results",
    }
    finished.configure(mine, "mine.yaml").snakemake("my results/metrics.csv", "--configfile", "mine.yaml")
    (row,) = finished.rows("my results")
    assert row.items() <= small.rows(dataset="b")[0].items()
    assert finished.contents() == small.contents()


def test_a_dry_run_of_another_config_changes_no_result(finished):
    before = finished.contents("**/*")
    finished.configure(SMALL | {"seeds": [5]}).table("--dry-run")
    assert finished.contents("**/*") == before
    assert "Nothing to be done" in finished.configure(SMALL).table().text


@pytest.mark.parametrize("shift", [0, 1e6], ids=["as copied", "from a clock that is ahead"])
def test_the_table_follows_the_config_whatever_its_timestamp(small, tmp_path, shift):
    copy = small.copy(tmp_path / "copy")
    for file in copy.results.rglob("*.*"):
        os.utime(file, (file.stat().st_mtime + shift,) * 2)
    copy.configure(SMALL | {"experiments": [{"method": "pca", "datasets": ["b"]}]})
    assert not copy.table().work
    assert [row["dataset"] for row in copy.rows()] == ["b"]


def test_figures_and_report_follow_the_config_and_the_plot_code_and_leave_users_files(
    showcase_project, tmp_path
):
    copy: Project = showcase_project.copy(tmp_path / "copy")
    append(copy.own_source() / "figures" / "palette.py", "EDITED = 1\n")
    mine = [
        copy.results / name for name in ("figures/party/mine.svg", "figures/.notes", "recommended/party.txt")
    ]
    for file in mine:
        file.write_text("mine")
    config = {
        "seeds": [0, 1],
        "controls": True,
        "datasets": {"party": {"generator": "mixed_signals", "n": 1000}},
        "experiments": [{"method": ["pca", "ica"], "k": 3}],
    }
    assert copy.configure(config).snakemake().work.keys() == {"draw"}
    assert all(file.read_text() == "mine" for file in mine)
    assert [folder.name for folder in (copy.results / "figures").iterdir() if folder.is_dir()] == ["party"]
    assert all(file.name.startswith("party") for file in (copy.results / "recommended").glob("[!.]*"))
    assert "touch hacked" not in (copy.results / "report.html").read_text()
