"""A table of the comparison as CSV, Markdown and LaTeX."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from dimred.advice.comparison.escaping import latex_text, markdown_text
from dimred.advice.comparison.record import Cell, Table
from dimred.common.files import write_rows

Line = list[str]
_MARKS = "The best of each row is bold. Italics mark a tie with it: within the seeds' spread for a data set"


@dataclass(frozen=True)
class Markup:
    text: Callable[[str], str]
    marks: Mapping[str | None, str]
    """Templates, by a cell's mark."""


_MARKDOWN = Markup(markdown_text, {"best": "**{}**", "tied": "*{}*", None: "{}"})
_LATEX = Markup(latex_text, {"best": r"\textbf{{{}}}", "tied": r"\textit{{{}}}", None: "{}"})


def save_table(table: Table, folder: Path) -> None:
    """Write `<table.name>` as CSV, Markdown and LaTeX, and `<table.name>_ranks.csv` if it has ranks."""
    rows = [
        {"dataset": dataset, "method": method} | asdict(cell)
        for dataset, cells in zip(table.datasets, table.cells, strict=True)
        for method, cell in zip(table.methods, cells, strict=True)
        if cell
    ]
    write_rows(folder / f"{table.name}.csv", rows)
    if test := table.test:
        shared = {
            "datasets": test.datasets,
            "friedman_statistic": test.statistic,
            "friedman_p": test.p_value,
            "nemenyi_critical_difference": test.critical_difference,
        }
        ranks = zip(table.methods, test.mean_ranks, test.marks, strict=True)
        rows = [{"method": method, "mean_rank": rank, "mark": mark} | shared for method, rank, mark in ranks]
        write_rows(folder / f"{table.name}_ranks.csv", rows)
    for ending, lines in (("md", _markdown(table)), ("tex", _latex(table))):
        (folder / f"{table.name}.{ending}").write_text("\n".join(lines) + "\n", "utf-8", newline="\n")


def _markdown(table: Table) -> Iterator[str]:
    (head,), body, foot = _sections(table, _MARKDOWN)
    for line in (head, ["---", *["---:"] * len(table.methods)], *body, *foot):
        yield f"| {' | '.join(line)} |"
    yield from ("", markdown_text(_caption(table)))


def _latex(table: Table) -> Iterator[str]:
    yield from (r"% Needs \usepackage{booktabs}.", r"\begin{table}", r"\centering")
    yield rf"\caption[{latex_text(table.name)}]{{{latex_text(_caption(table))}}}"
    yield rf"\label{{tab:{table.name}}}"
    yield r"\medskip\footnotesize\setlength{\tabcolsep}{3pt}"
    yield rf"\begin{{tabular}}{{l{'r' * len(table.methods)}}}"
    for rule, lines in zip(("top", "mid", "mid"), _sections(table, _LATEX), strict=True):
        yield rf"\{rule}rule"
        yield from (" & ".join(line) + r" \\" for line in lines)
    yield from (r"\bottomrule", r"\end{tabular}", r"\end{table}")


def _caption(table: Table) -> str:
    for_ranks = ", and not significantly different for the mean rank" if table.test else ""
    return f"{table.caption} {_MARKS}{for_ranks}."


def _sections(table: Table, markup: Markup) -> tuple[list[Line], list[Line], list[Line]]:
    """The head, the body and the foot."""
    largest = max(abs(cell.mean) for cells in table.cells for cell in cells if cell)
    digits = ".3f" if 0.01 <= largest < 1000 else ".3g"

    def shown(cell: Cell | None) -> str:
        if cell is None:
            return markup.text("–")
        spread = "" if cell.sd is None else f" ± {cell.sd:{digits}}"
        return markup.marks[cell.mark].format(markup.text(f"{cell.mean:{digits}}{spread}"))

    head = ["Data set", *map(markup.text, table.methods)]
    body = [
        [markup.text(name), *map(shown, cells)]
        for name, cells in zip(table.datasets, table.cells, strict=True)
    ]
    foot = [["Settings in the grid", *map(_grid_size, zip(*table.cells, strict=True))]]
    if table.test:
        ranks = zip(table.test.mean_ranks, table.test.marks, strict=True)
        foot.insert(0, ["Mean rank", *(markup.marks[mark].format(f"{rank:.2f}") for rank, mark in ranks)])
    return [head], body, foot


def _grid_size(column: tuple[Cell | None, ...]) -> str:
    sizes = sorted({cell.grid_size for cell in column if cell})
    return f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else str(sizes[0])
