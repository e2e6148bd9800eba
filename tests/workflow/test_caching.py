"""The promise of the product: nothing is computed twice, and nothing stale survives."""

import os
import re
import shutil
from importlib.metadata import version

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from tests.project import SMALL, Project, append


def test_a_second_run_does_nothing(kept):
    outcome = kept.table()
    assert "Nothing to be done" in outcome.text
    assert f"Results are in {kept.results}" in outcome.text


def test_one_more_seed_fits_only_the_new_run_and_leaves_the_other_rows_alone(kept):
    before = kept.rows()
    jobs = kept.configure(SMALL | {"seeds": [0, 1]}).table().jobs
    assert (jobs["reduce"], jobs["standardize"]) == (1, 0)
    assert [row for row in kept.rows() if row["seed"] != "1"] == before
    assert len(kept.rows()) == len(before) + 1


def test_one_more_perplexity_fits_one_run_and_seeds_share_a_graph(project):
    def config(*perplexities):
        experiment = {"method": "tsne", "perplexity": list(perplexities)}
        return {"seeds": [0, 1], "datasets": {"wide": {"path": "wide.npy"}}, "experiments": [experiment]}

    project.save("wide.npy", shape=(200, 400))
    first = project.configure(config(5)).table().jobs
    assert (first["neighbors"], first["reduce"], first["reference"]) == (1, 2, 1)
    before = project.rows()
    second = project.configure(config(20, 5.0)).table().jobs
    assert second == {"neighbors": 1, "reduce": 2, "evaluate": 2, "collect": 1}
    assert project.rows(perplexity="5") == before

    shutil.rmtree(project.results / "cache")
    assert not project.table().jobs
    third = project.configure(config(5) | {"seeds": [0, 1, 2]}).table().jobs
    assert third == {"neighbors": 1, "reduce": 1, "reference": 1, "evaluate": 1, "collect": 1}


def test_config_a_then_b_then_a_refits_nothing(kept):
    table_of_a = kept.contents("metrics.csv")
    b = {"datasets": {"a": {"path": "a.npy", "standardize": False}}, "experiments": [{"method": "pca"}]}
    assert kept.configure(b).table().jobs["reduce"] == 1
    expected = PCA(2).fit_transform(np.load(kept.folder / "a.npy"))
    np.testing.assert_allclose(abs(kept.embedding()), abs(expected), atol=1e-9)
    assert kept.configure(SMALL).table().jobs == {"collect": 1}
    assert kept.contents("metrics.csv") == table_of_a


def test_a_changed_file_reruns_only_its_runs_even_with_the_same_size_and_an_older_time(kept):
    X = kept.save("b.npy", seed=3)
    os.utime(kept.folder / "b.npy", (1e9, 1e9))
    assert kept.table().jobs == {"standardize": 1, "reduce": 1, "evaluate": 1, "collect": 1}
    np.testing.assert_allclose(
        abs(kept.embedding(dataset="b")), abs(PCA(2).fit_transform(scale(X))), atol=1e-9
    )


def test_a_changed_method_refits_only_its_runs_and_plot_code_refits_nothing(kept):
    package = kept.own_source()
    append(package / "figures" / "palette.py", "# edited\n")
    append(package / "methods" / "ica" / "__init__.py", "# edited\n")
    before = kept.rows(method="pca")
    assert kept.table().jobs == {"reduce": 1, "evaluate": 1, "collect": 1}
    assert kept.rows(method="pca") == before


def test_a_new_library_version_reruns_what_uses_it(kept, tmp_path):
    def upgrade(library):
        record = tmp_path / "site" / f"{library}-99.0.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text(f"Name: {library}\nVersion: {version(library)}.post1\n")
        kept.import_from(record.parent)

    upgrade("matplotlib"), upgrade("scikit-learn")  # neither has a part in the table of two files
    assert not kept.table().jobs
    upgrade("numpy")
    assert kept.table().jobs["reduce"] == 3


def test_deleted_and_truncated_results_are_rebuilt(kept):
    before = kept.contents()
    ica, pca, _ = (kept.results / row["path"] for row in kept.rows())
    shutil.rmtree(ica)
    (pca / "embedding.csv").unlink()
    assert kept.table().jobs["reduce"] == 2
    assert kept.contents() == before
    os.truncate(pca / "embedding.npy", 100)
    assert kept.table().jobs["reduce"] == 1
    assert kept.contents() == before


def test_scores_follow_an_outside_method_and_the_code_that_it_imports(project):
    project.save("a.npy")
    (project.folder / "helper.py").write_text("import numpy\nnoise = numpy.random.default_rng().normal\n")
    (project.folder / "moody.py").write_text(
        "from helper import noise\nclass Moody:\n    def fit_transform(self, X): return noise(X[:, :2])\n"
    )
    project.configure({"datasets": {"a": {"path": "a.npy"}}, "experiments": [{"method": "moody.Moody"}]})
    project.table()
    (before,) = project.rows()
    shutil.rmtree(project.results / before["path"])
    project.snakemake(f"results/{before['path']}")
    assert project.table().jobs == {"evaluate": 1, "collect": 1}
    assert project.rows()[0]["stress"] != before["stress"]
    append(project.folder / "helper.py", "# edited\n")
    assert re.search(r"reduce +1", project.table("--dry-run").text)


def test_forcing_a_rule_reruns_what_follows_it(finished):
    assert finished.table("--forcerun", "evaluate").jobs == {"evaluate": 2, "collect": 1}


def test_score_settings_refit_nothing(finished):
    jobs = finished.configure(SMALL | {"scores": {"n_neighbors": [10, 5]}}).table().jobs
    assert jobs == {"evaluate": 2, "collect": 1}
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
    for file in copy.results.glob("*.*"):
        os.utime(file, (file.stat().st_mtime + shift,) * 2)
    copy.configure(SMALL | {"experiments": [{"method": "pca", "datasets": ["b"]}]})
    assert copy.table().jobs == {"collect": 1}
    assert [row["dataset"] for row in copy.rows()] == ["b"]


def test_figures_and_report_follow_the_config_and_the_plot_code(showcase_project, tmp_path):
    copy: Project = showcase_project.copy(tmp_path / "copy")
    append(copy.own_source() / "figures" / "palette.py", "# edited\n")
    config = {
        "seeds": [0, 1],
        "controls": True,
        "datasets": {"party": {"generator": "mixed_signals", "n": 1000}},
        "experiments": [{"method": ["pca", "ica"], "k": 3}],
    }
    assert copy.configure(config).snakemake().jobs.keys() == {
        "collect",
        "advise",
        "draw",
        "figures",
        "report",
    }
    assert [folder.name for folder in (copy.results / "figures").iterdir() if folder.is_dir()] == ["party"]
    assert all(file.name.startswith("party") for file in (copy.results / "recommended").glob("[!.]*"))
    assert "touch hacked" not in (copy.results / "report.html").read_text()
