# The runs behind `snakemake paper`. This is an ordinary config, planned through the same rules and cache.
seeds: [0, 1, 2]

datasets:
  gaussian: {generator: gaussian, standardize: false}
  rings: {generator: rings, standardize: false}
  digits_0_to_3: {builtin: digits, classes: [0, 1, 2, 3], standardize: false}
  uniform_sources: {generator: uniform_sources, standardize: false}
  iris: {builtin: iris}
  wine: {builtin: wine}
  breast_cancer: {builtin: breast_cancer}
  digits: {builtin: digits, standardize: false} # pixels share one unit

experiments:
  - {method: pca, datasets: [gaussian, rings, iris, wine, breast_cancer, digits]}
  - {method: kernel_pca, datasets: [rings], sigma: 0.35}
  - method: kernel_pca
    datasets: [iris, wine, breast_cancer, digits]
    kernel: [linear, poly, rbf]
    degree: 2
  - method: tsne # as in the textbook: all pairs, a random start, plain gradient steps
    datasets: [digits_0_to_3]
    seeds: [0]
    neighbors: all
    pca: null
    init: random
    steps: 1000
    early_steps: 50
    early_exaggeration: 4
    learning_rate: 100
    momentum: 0
    accelerate: false
    frames: [0, 10, 20, 30, 50, 100, 300, 1000]
  # The table of methods
  - {method: [pca, kernel_pca, ica, tsne, umap], datasets: [digits, uniform_sources], k: 2}
