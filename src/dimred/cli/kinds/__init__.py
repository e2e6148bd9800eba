"""The kinds of data that `dimred init` knows. A kind is only a set of ordinary keys, which it writes out."""

KINDS = (
    "table",
    "single-cell",
    "bulk-rna",
    "microbiome",
    "embeddings",
    "cytometry",
    "spectra",
    "survey",
    "distances",
)
