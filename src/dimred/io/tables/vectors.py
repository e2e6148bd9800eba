"""Columns that hold a whole vector in each cell, as tables of embeddings do."""

import re
from dataclasses import replace

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import listing
from dimred.io.raw import check_dense_size, distinct, numbered
from dimred.io.tables.cells import VECTOR
from dimred.io.tables.table import Request, Table, matches
from dimred.numerics.arrays import Matrix

_USUAL_NAME = re.compile(r"emb|vec", re.IGNORECASE)


def with_spelled_vectors(table: Table, request: Request) -> Table:
    """Read the columns whose cells are text such as `[0.1, 0.2, 0.3]`."""
    names, vectors = table.names, {}
    for j, cells in table.words.items():
        if names[j] in request.spec.named_columns or not VECTOR.fullmatch(next(filter(None, cells), "")):
            continue
        if len(widths := {len(_components(cell)) for cell in cells[:100] if cell}) != 1:
            continue
        matrix = np.full((len(cells), widths.pop()), np.nan)
        for row in np.flatnonzero(cells != "").tolist():
            try:
                matrix[row] = np.array(_components(cells[row]), float).reshape(matrix.shape[1])
            except ValueError:
                raise UserError(
                    f"{table.row(row)}, column {names[j]}: this is no vector of {matrix.shape[1]} numbers. "
                    "Fix the cell, or add the column to exclude."
                ) from None
        vectors[names[j]] = matrix
    if not vectors:
        return table
    kept = {
        j: position for position, j in enumerate(j for j, name in enumerate(names) if name not in vectors)
    }
    rest = replace(
        table,
        header=[table.header[j] if table.header else names[j] for j in kept],
        numeric=[kept[j] for j in table.numeric],
        words={kept[j]: cells for j, cells in table.words.items() if j in kept},
    )
    return with_vectors(rest, vectors, request)


def _components(cell: str) -> list[str]:
    return cell.strip("[]").replace(",", " ").split()


def with_vectors(table: Table, vectors: dict[str, Matrix], request: Request) -> Table:
    """Add a feature per component.

    Unless `features` chooses, a vector that is longer than the table is wide stands for the sample alone.
    """
    spec, names = request.spec, table.names
    free, wanted = [name for name in vectors if name not in spec.named_columns], spec.features or ("*",)
    chosen = [name for name in free if matches(name, wanted) or matches(f"{name}_1", wanted)]
    alone = not spec.features and any(vectors[name].shape[1] > len(table.numeric) for name in chosen)
    if alone:
        chosen = [max(chosen, key=lambda name: (bool(_USUAL_NAME.search(name)), vectors[name].shape[1]))]
    notes = [f"Features from the vectors in column {name}." for name in chosen]
    if unused := [name for name in vectors if name not in chosen]:
        notes.append(f"Columns of vectors that were not read: {listing(unused)}; see features.")
    table = table.noting(*notes)
    if not chosen:
        return table

    owners = [name for name in chosen for _ in range(vectors[name].shape[1])]
    components = [each for name in chosen for each in numbered(vectors[name].shape[1], f"{name}_")]
    components = distinct([*names, *components])[len(names) :]
    check_dense_size(len(table.numbers), len(components), "Write a file with fewer rows.")
    declared = replace(table.declared, vector_of=dict(zip(components, owners, strict=True)))
    if alone:
        declared = replace(declared, annotations={*declared.annotations, *names}, holds="vectors")
        table = table.with_words(names)
    blocks = [block for block in (table.numbers, *(vectors[name] for name in chosen)) if block.size]
    return replace(
        table,
        header=[*(table.header or ()), *components],
        numeric=[*table.numeric, *range(len(names), len(names) + len(components))],
        numbers=blocks[0] if len(blocks) == 1 else np.hstack(blocks),
        declared=declared,
    )
