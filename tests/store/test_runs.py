import numpy as np
import pytest

import dimred
from tests.project import make_results


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """Wide, noisy data, which is denoised, in a results folder that has been moved."""
    folder, rng = tmp_path_factory.mktemp("runs"), np.random.default_rng(0)
    np.save(folder / "x.npy", rng.normal(size=(300, 1000)) + 0.4 * rng.normal(size=(3, 1000)).repeat(100, 0))
    config = {
        "datasets": {"x": {"path": str(folder / "x.npy")}},
        "experiments": [{"method": ["kernel_pca", "tsne", "umap"]}],
    }
    make_results(folder / "results", config)
    return dimred.load((folder / "results").rename(folder / "elsewhere"))


@pytest.mark.parametrize("method", ["kernel_pca", "tsne", "umap"])
def test_a_run_stores_no_data_and_its_model_finds_the_rows_and_the_space_in_a_moved_folder(moved, method):
    run = moved.run(method=method)
    X, Y = moved.data(run).X, run.embedding()
    assert moved.space(run).components
    assert (moved.root / run.path / "model.npz").stat().st_size < 10 * Y.nbytes < X.nbytes / 10
    nearest = np.linalg.norm(run.model().transform(X[::10])[:, None] - Y, axis=2).argmin(axis=1)
    assert (nearest // 100 == np.arange(0, 300, 10) // 100).all()
