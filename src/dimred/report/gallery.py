"""The figures, as images inside the page."""

from base64 import b64encode
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path

from dimred.common.files import read_json

_WIDTHS = (1400, 900, 500)
"""Pixels. Figures that are too heavy together are recoded at the first of these widths that fits."""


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


def gather(folders: list[Path], room: int) -> list[list[Picture]]:
    """The pictures of each folder, in the order of its captions, in at most `room` bytes together."""
    originals = pictures = [picture for folder in folders for picture in _read(folder)]
    for width in _WIDTHS:
        if sum(len(picture.content) for picture in pictures) > room:
            pictures = [_recode(picture, width) for picture in originals]
    by_folder: dict[Path, list[Picture]] = {folder: [] for folder in folders}
    for picture in pictures:
        room -= len(picture.content)
        by_folder[picture.path.parent].append(picture if room >= 0 else replace(picture, content=b""))
    return list(by_folder.values())


def _read(folder: Path) -> list[Picture]:
    return [
        Picture(folder / name, words["title"], words["caption"], (folder / name).read_bytes())
        for name, words in read_json(folder / "captions.json").items()
    ]


def _recode(picture: Picture, width: int) -> Picture:
    from PIL import Image

    image, recoded = Image.open(BytesIO(picture.content)).convert("RGB"), BytesIO()
    image.thumbnail((width, 8 * width))
    image.save(recoded, "jpeg", quality=80, subsampling="4:4:4")
    return min(
        picture, replace(picture, content=recoded.getvalue(), kind="jpeg"), key=lambda p: len(p.content)
    )
