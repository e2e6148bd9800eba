"""A text file as UTF-8, cut between rows into pieces that threads can parse on their own."""

import codecs
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from dimred.common.errors import UserError
from dimred.io.scratch import scratch_file
from dimred.numerics.parallel import map_blocks

PIECE_BYTES = 1 << 21
"""Small enough for a piece and its values to stay in cache, large enough to hide the parser's set-up."""
_ROWS_AT_LEAST = 200
"""The parser pays for each column of each piece, so a wide table gets larger pieces."""
NOT_TEXT = "this is not text, and no binary format that dimred knows. Save the data as CSV or Parquet."
_OTHER_ENCODING = "this is not text in UTF-8, UTF-16 or Windows-1252. Set encoding, or save it as UTF-8."


@dataclass(frozen=True)
class Piece:
    path: Path
    start: int
    stop: int
    lines: int = 0
    quotes: int = 0
    ascii: bool = True

    def read(self) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.start)
            data = file.read(self.stop - self.start)
        data = data.removesuffix(b"\x1a")  # with which DOS ends a file
        return data if self.start else data.removeprefix(codecs.BOM_UTF8)


@contextmanager
def utf8_pieces(path: Path, encoding: str | None) -> Iterator[list[Piece]]:
    pieces = _cut(path)
    encoding = _codec(encoding) if encoding else _guess_encoding(pieces)
    try:
        if encoding == "utf-8":
            yield pieces
            return
        with scratch_file() as copy:
            with path.open(encoding=encoding) as source, copy.open("w", encoding="utf-8") as target:
                shutil.copyfileobj(source, target)
            yield _cut(copy)
    except UnicodeError:
        raise UserError(
            f"this is not text in the encoding {encoding}. Set encoding, or save it as UTF-8."
        ) from None


def _codec(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise UserError(f"encoding: {name!r} is unknown. Examples are cp1251, shift_jis and gbk.") from None


def _guess_encoding(pieces: list[Piece]) -> str:
    telling = next((piece.read() for piece in pieces if not piece.ascii), None)
    if telling is None:
        return "utf-8"
    from charset_normalizer import from_bytes

    whole_units = telling + b"\n" * (len(telling) % 2)  # a cut may have halved UTF-16's last character
    # Text that is valid Unicode is Unicode, however odd the library finds its mix of symbols.
    matches = from_bytes(whole_units, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=np.inf)
    best = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if best is None:
        raise UserError(NOT_TEXT if b"\0" in telling else _OTHER_ENCODING)
    return _codec(best.encoding)


def _cut(path: Path) -> list[Piece]:
    size, cuts = path.stat().st_size, [0]
    with path.open("rb") as file:
        step = max(PIECE_BYTES, _ROWS_AT_LEAST * len(file.readline()))
        while cuts[-1] < size:
            file.seek(min(cuts[-1] + step, size))
            file.readline()
            cuts.append(file.tell())
    spans = [Piece(path, start, stop) for start, stop in pairwise(cuts)]
    return map_blocks(lambda part: _count(spans[part.start]), len(spans), 1)


def lines_of(pieces: list[Piece]) -> Iterator[str]:
    for piece in pieces:
        for line in piece.read().splitlines(keepends=True):
            yield line.decode()


def outside_quotes(pieces: list[Piece]) -> list[Piece]:
    """Undo the cuts that fell inside a quoted cell."""
    joined: list[Piece] = []
    for piece in pieces:
        if joined and joined[-1].quotes % 2:
            last = joined.pop()
            piece = replace(
                last, stop=piece.stop, lines=last.lines + piece.lines, quotes=last.quotes + piece.quotes
            )
        joined.append(piece)
    return joined


def _count(piece: Piece) -> Piece:
    data = piece.read()
    codes = np.frombuffer(data, np.uint8)
    ends = codes == ord("\n")
    if b"\r" in data:
        ends[:-1] |= (codes[:-1] == ord("\r")) & ~ends[1:]
    quotes = np.count_nonzero(codes == ord('"')) if b'"' in data else 0
    return replace(
        piece, lines=int(np.count_nonzero(ends[:-1])) + 1, quotes=int(quotes), ascii=data.isascii()
    )
