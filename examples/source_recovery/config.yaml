# How well FastICA's three contrasts, and PCA, recover four mixed sources. Run it here with `dimred run`.

datasets:
  mixture:
    generator: signals.mixture   # the function in signals.py
    noise: [0, 0.2, 0.5, 1]      # a list is an axis of the grid: the standard deviation of sensor noise
    n: [100, 500, 2500]
    seed: [0, 1, 2, 3]           # replicates: other sources, mixing and noise

experiments:
  - {method: ica, k: 4, contrast: [logcosh, exp, kurtosis]}
  - {method: pca, k: 4}

scores: {sample: 200}   # neighbourhood scores matter little here, so few points estimate them

figures:
  recovery:
    panels:
      - {plot: scores, x: data_noise, data_n: 2500, title: "2,500 samples", x_label: Sensor noise (SD)}
      - {plot: scores, x: data_n, data_noise: 0, title: No noise, x_label: Number of samples}
