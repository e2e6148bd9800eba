"""The table of methods with their measured scores, as Markdown and LaTeX."""

from collections.abc import Sequence

from dimred.advice.comparison.escaping import latex_text, markdown_text
from dimred.advice.setting import Setting
from dimred.methods import get_method
from dimred.metrics.catalogue import SCORES
from dimred.store.results import Results

_WORDS = {
    "pca": ("Variance", "yes", "A first look; compressing or denoising"),
    "kernel_pca": ("Variance in a kernel's feature space", "no", "Curved structure of a known scale"),
    "ica": ("Independent, non-Gaussian sources", "yes", "Unmixing signals"),
    "tsne": ("Nearest neighbours", "no", "Seeing clusters in detail"),
    "umap": ("The graph of nearest neighbours", "no", "Compact clusters; more than three dimensions"),
}
"""What each method keeps, whether it is linear, and what it is for."""
_MEASURED = (
    ("digits", "trustworthiness"),
    ("digits", "distance_correlation"),
    ("digits", "knn_accuracy"),
    ("uniform_sources", "source_recovery"),
)
_CAPTION = (
    "The methods in two dimensions at their default settings. Source recovery is measured on two mixed "
    "uniform sources, and the other scores on the handwritten digits. Higher is better. Random methods "
    "have the mean over {seeds} seeds, ± the standard deviation where it shows in three decimals."
)


def method_table(results: Results) -> tuple[list[list[str]], str]:
    """The rows, heading first, and the caption."""
    rows = [["Method", "Keeps", "Linear", "Use it for", *(SCORES[score].title for _, score in _MEASURED)]]
    for method, words in _WORDS.items():
        kernel = {"kernel": "rbf"} if method == "kernel_pca" else {}
        cells = (
            _measured(Setting(results.select(dataset=dataset, method=method, **kernel)), score)
            for dataset, score in _MEASURED
        )
        rows.append([get_method(method).title, *words, *cells])
    return rows, _CAPTION.format(seeds=len({run.seed for run in results.runs} - {None}))


def _measured(setting: Setting, score: str) -> str:
    sd = round(setting.sd(score) or 0, 3)
    return f"{setting.mean(score):.3f}" + (f" ± {sd:.3f}" if sd else "")


def as_markdown(rows: Sequence[Sequence[str]], caption: str) -> str:
    head, *body = (f"| {' | '.join(map(markdown_text, row))} |" for row in rows)
    return "\n".join([head, "|" + "---|" * len(rows[0]), *body, "", markdown_text(caption), ""])


def as_latex(rows: Sequence[Sequence[str]], caption: str) -> str:
    """With a column per method, since a page is too narrow for the table as it stands."""
    head, *body = (" & ".join(map(latex_text, column)) + r" \\" for column in zip(*rows, strict=True))
    wrapped = r">{\raggedright\arraybackslash}X"
    lines = [
        r"% Needs \usepackage{booktabs,tabularx}",
        r"\begin{table*}",
        rf"\caption{{{latex_text(caption)}}}",
        r"\smallskip\scriptsize\setlength{\tabcolsep}{2pt}\renewcommand{\arraystretch}{1.3}",
        rf"\begin{{tabularx}}{{\linewidth}}{{@{{}}l*{{{len(rows) - 1}}}{{{wrapped}}}@{{}}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabularx}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"
