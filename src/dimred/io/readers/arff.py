"""Weka's and OpenML's ARFF files: declared attributes, above rows that the parser of text tables reads."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from dimred.common.errors import UserError
from dimred.io.source import Source
from dimred.io.tables.cells import clean
from dimred.io.tables.delimited import read_delimited
from dimred.io.tables.dialect import Dialect, find_dialect
from dimred.io.tables.structure import Layout, clean_rows, first_lines
from dimred.io.tables.table import Declared, Request, Table, column_names

_ATTRIBUTE = re.compile(
    r"""\s*@attribute\s+(?P<name>'(\\.|[^'\\])*'|"(\\.|[^"\\])*"|[^\s{]+)\s*(?P<type>\{|\w*)""", re.IGNORECASE
)
_QUANTITIES = ("numeric", "real", "integer")


def read_arff(path: Path, request: Request) -> Table:
    return read_delimited(path, request, _layout)


def _layout(lines: Iterable[str], spec: Source) -> Layout:
    lines, attributes, above = iter(lines), [], 0
    for line in lines:
        above += 1
        if found := _ATTRIBUTE.match(line):
            attributes.append(found)
        elif line.strip().lower().startswith("@data"):
            break
    else:
        raise UserError("there is no line @data, so this is no ARFF file, or it is cut short.")
    text = "".join(first_lines("\n" if line.lstrip().startswith("%") else line for line in lines))
    kinds = [found["type"].lower() for found in attributes]
    if text.lstrip().startswith("{") or "relational" in kinds:
        raise UserError("sparse and relational ARFF files are not supported. Save it as a plain table.")

    header = [clean(re.sub(r"""^['"]|['"]$|\\(?=.)""", "", found["name"])) for found in attributes]
    names = column_names(header, len(header))
    single, double = (len(re.findall(rf"(^|[,\s]){mark}", text)) for mark in "'\"")
    dialect = Dialect(",", '"' if double > single else "'", escape="\\", comment="%")
    if len(header) > 1 and "," not in text:
        dialect = replace(dialect, delimiter=find_dialect(text).delimiter)
    kind_of = dict(zip(names, kinds, strict=True))
    categorical = [name for name in names if kind_of[name] not in (*_QUANTITIES, "string")]
    nominal, strings = ([name for name in names if kind_of[name] == kind] for kind in ("{", "string"))
    classes = (name for name in nominal if name.lower() == "class" or name == names[-1])
    return Layout(
        dialect,
        header,
        clean_rows(dialect, text, above + 1),
        len(header),
        padded=f", {dialect.quote}" in text,
        declared=Declared(label=next(classes, None), annotations=strings, categorical=categorical),
    )
