# A method of your own against dimred's, on twelve small data sets. Run it here with `dimred run`.

seeds: [0, 1, 2]

datasets:
  iris: {builtin: iris}
  wine: {builtin: wine}
  breast_cancer: {builtin: breast_cancer, subsample: 300}
  digits: {builtin: digits, subsample: 300, standardize: false}
  swiss_roll: {generator: swiss_roll, n: 300, standardize: false}
  s_curve: {generator: s_curve, n: 300, standardize: false}
  noisy_rings: {generator: rings, n: 300, noise_features: 2}
  mixture: {generator: gaussian_mixture, n: 300, standardize: false}
  hierarchy: {generator: hierarchical_mixture, n: 300, standardize: false}
  unequal: {generator: unequal_mixture, n: 300, standardize: false}
  branching: {generator: branching, n: 300, standardize: false}
  signals: {generator: mixed_signals, n: 300, noise: 0.1, noise_features: 2}

experiments:
  - {method: weighted_mds.WeightedMDS, name: Weighted MDS, power: [1, 2]}   # the class in weighted_mds.py
  - {method: pca}
  - {method: kernel_pca}
  - {method: tsne, perplexity: [10, 30]}
  - {method: umap, n_neighbors: [15, 40]}

scores: {rank_by: rnx_auc}

figures:
  ranks:
    panels:
      - {plot: critical_difference, selection: defaults}
      - {plot: critical_difference, selection: best_of_grid}
  quality_and_time:
    panels:
      - {plot: scores, x: fit_seconds, y: rnx_auc, title: Quality against time}
      - {plot: scores, x: distance_correlation, y: trustworthiness, title: Local against global structure}
