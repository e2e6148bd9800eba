"""The jobs of the plain workflow. Each imports only the part of scikit-learn that it needs."""

import sys

import numpy as np


def standardize(dataset: str, output: str) -> None:
    from sklearn import datasets, preprocessing

    np.save(output, preprocessing.scale(getattr(datasets, f"load_{dataset}")().data))


def reduce(setting: str, data: str, output: str) -> None:
    method, number = setting.split("-")
    if method == "tsne":
        from sklearn.manifold import TSNE

        model = TSNE(perplexity=int(number), random_state=0)
    else:
        from sklearn.decomposition import PCA, FastICA, KernelPCA

        models = {"pca": PCA(), "kernel_pca": KernelPCA(kernel="rbf"), "ica": FastICA()}
        model = models[method].set_params(n_components=int(number), random_state=0)
    np.save(output, model.fit_transform(np.load(data)))


def evaluate(data: str, embedding: str) -> None:
    from sklearn.manifold import trustworthiness

    print(embedding, trustworthiness(np.load(data), np.load(embedding), n_neighbors=10), sep=",")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
