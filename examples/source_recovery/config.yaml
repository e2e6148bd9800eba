# How well FastICA's three contrasts, and PCA, recover three mixed signals. Run it here with `dimred run`.

seeds: [0]

datasets:
  party:
    generator: mixed_signals
    noise: [0, 0.1, 0.3, 1]   # a list is an axis of the grid: the standard deviation of sensor noise
    n: [50, 200, 1000]
    seed: [0, 1, 2]           # replicates: other phases and other noise

experiments:
  - {method: ica, k: 3, contrast: [logcosh, exp, kurtosis]}
  - {method: pca, k: 3}

figures:
  recovery:
    panels:
      - {plot: scores, x: data_noise, y: source_recovery, data_n: 1000}
      - {plot: scores, x: data_n, y: source_recovery, data_noise: 0.1}
