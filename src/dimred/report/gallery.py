"""The figures, as images inside the page."""

from base64 import b64encode
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import accumulate, islice
from pathlib import Path

from dimred.advice.comparison.record import Table
from dimred.common.files import read_json

_WIDTHS = (1400, 900, 500)
"""Pixels. Figures that are too heavy together are recoded at the first of these widths that fits."""
_DIAGRAM = (
    "Each method's mean rank over the data sets, where 1 is best. "
    "A bar joins methods that do not differ significantly by Nemenyi's test."
)


@dataclass(frozen=True)
class Picture:
    path: Path
    title: str
    caption: str
    content: bytes
    """Empty where the report had no room for it."""
    kind: str = "png"

    @property
    def address(self) -> str:
        return f"data:image/{self.kind};base64,{b64encode(self.content).decode()}"


def fit_into(groups: list[list[Picture]], room: int) -> list[list[Picture]]:
    """The same groups of pictures in at most `room` bytes together. The last ones give way first."""
    originals = pictures = [picture for group in groups for picture in group]
    for width in _WIDTHS:
        if sum(len(picture.content) for picture in pictures) > room:
            pictures = [_recode(picture, width) for picture in originals]
    totals = accumulate(len(picture.content) for picture in pictures)
    kept = (
        picture if total <= room else replace(picture, content=b"")
        for picture, total in zip(pictures, totals, strict=True)
    )
    return [list(islice(kept, len(group))) for group in groups]


def figures_in(folder: Path) -> list[Picture]:
    """In the order of their captions."""
    return [
        Picture(folder / name, words["title"], words["caption"], (folder / name).read_bytes())
        for name, words in read_json(folder / "captions.json").items()
    ]


def diagrams_of(table: Table, folder: Path) -> list[Picture]:
    """A comparison table has a critical-difference diagram if its methods could be ranked."""
    path = folder / f"{table.name}_critical_difference.png"
    return [Picture(path, "Critical-difference diagram", _DIAGRAM, path.read_bytes())] if table.test else []


def _recode(picture: Picture, width: int) -> Picture:
    from PIL import Image

    image, recoded = Image.open(BytesIO(picture.content)).convert("RGB"), BytesIO()
    image.thumbnail((width, 8 * width))
    image.save(recoded, "jpeg", quality=80, subsampling="4:4:4")
    return min(
        picture, replace(picture, content=recoded.getvalue(), kind="jpeg"), key=lambda p: len(p.content)
    )
