"""The critical-difference diagram that goes with a table of the comparison."""

from pathlib import Path

from dimred.advice.comparison.record import Table
from dimred.figures.charts.critical_difference import diagram
from dimred.figures.lettered import draw_charts
from dimred.figures.sheet import PRINT_DPI, PRINT_FORMATS, Sheet
from dimred.metrics.catalogue import find_score

_WIDTH = 120.0


def save_diagram(table: Table, folder: Path) -> None:
    """Write `<table.name>_critical_difference` as PDF, SVG and PNG, if the table has ranks."""
    if table.test:
        score, sheet = find_score(table.score), Sheet(_WIDTH, PRINT_DPI)
        chart = diagram(table, score.title if score else table.score)
        draw_charts(sheet, [chart], 1)
        sheet.save(folder, f"{table.name}_critical_difference", PRINT_FORMATS)
