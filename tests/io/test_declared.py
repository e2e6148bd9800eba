import anndata
import numpy as np
from scipy import sparse

from dimred.io import declared
from dimred.io.source import Source


def test_the_declared_size_is_that_of_the_chosen_matrix_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(declared, "LEAST_BYTES", 0)
    X = sparse.random(50, 40, 0.2, "csr", np.float32, 0)
    path = tmp_path / "cells.h5ad"
    anndata.AnnData(X, layers={"full": X.toarray(), "csc": X.tocsc()}).write_h5ad(path, compression="gzip")
    sizes = [declared.declared_size(Source(path=str(path), layer=name)) for name in (None, "csc", "full")]
    stored = X.data.nbytes + X.indices.nbytes
    assert sizes == [(50, 40, stored, False), (50, 40, stored, True), (50, 40, 8000, False)]
    path.write_text("damaged")
    assert declared.declared_size(Source(path=str(path))) is None
