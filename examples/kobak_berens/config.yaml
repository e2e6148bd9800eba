# The toy experiment of Kobak and Berens (2019), figure 1. Run it here with `dimred run`.

seeds: [0, 1, 2]

datasets:
  toy: {generator: toy.cells, standardize: false, denoise: false}

experiments:
  - {method: pca}
  - {method: tsne, name: t-SNE from a PCA start, perplexity: 30, init: pca}
  - {method: tsne, name: Multi-scale t-SNE, perplexity: [[30, 155]], init: pca}   # 30 and n / 100

# Their KNN is neighbor_recall over 10 neighbours, and their CPD is distance_correlation.
scores:
  n_neighbors: 10
  custom: [toy.knc]

figures:
  figure_1:
    panels:
      - {method: pca}
      - {method: t-SNE from a PCA start}
      - {method: Multi-scale t-SNE}
      - {plot: scores, x: method, y: neighbor_recall, title: KNN, y_label: Nearest neighbours kept}
      - {plot: scores, x: method, y: knc, title: KNC, y_label: Nearest class means kept}
      - {plot: scores, x: method, y: distance_correlation, title: CPD}
