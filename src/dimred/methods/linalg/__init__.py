"""Linear algebra in fixed blocks, shared by PCA, kernel PCA and ICA."""
