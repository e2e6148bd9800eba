# The example experiment. Run it with `dimred run` or `snakemake --cores 8`; docs/config.md lists every key.

# Every method with randomness runs once per seed. The others run once.
seeds: [0, 1, 2]

# Also run a random projection, and each setting on column-shuffled data, so that scores have a baseline.
controls: true

datasets:
  wine: {builtin: wine}                               # or iris, breast_cancer
  digits: {builtin: digits, classes: [0, 1, 2, 3, 4], standardize: false}
  rings: {generator: rings, standardize: false, rank_by: silhouette}   # which map separates the rings?
  party: {generator: mixed_signals}                   # three mixed voices, ranked by how well they are recovered
  # Your own data (`dimred init FILE` writes this for you):
  # penguins:
  #   path: data/penguins.csv    # or `url` with `sha256`, or `openml`
  #   label: species             # colours the plots and is never a feature
  #   exclude: [year]
  #   missing: drop

# A list is an axis of the grid. `datasets` defaults to all, and `k`, the output dimension, to 2.
experiments:
  - {method: pca, datasets: [wine, digits, rings]}
  - {method: kernel_pca, datasets: [rings], kernel: rbf, sigma: [0.2, 0.4, 1]}
  - {method: kernel_pca, datasets: [wine], kernel: [poly, rbf]}
  - {method: tsne, datasets: [wine, digits], perplexity: [5, 30]}
  - {method: umap, datasets: [digits], n_neighbors: [15, 50]}
  - {method: [pca, ica], datasets: [party], k: 3, contrast: [kurtosis, logcosh]}
  # Anybody's scikit-learn-style transformer is cached and scored like ours:
  # - {method: sklearn.manifold.Isomap, datasets: [digits], n_neighbors: [10, 30]}
