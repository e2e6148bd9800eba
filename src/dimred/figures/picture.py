"""A finished figure with its words, and a folder of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dimred.common.files import write_json

if TYPE_CHECKING:  # gathering finished figures needs no matplotlib
    from dimred.figures.sheet import Sheet


@dataclass(frozen=True)
class Picture:
    name: str
    """The name of its files, less their endings."""
    title: str
    caption: str
    sheet: "Sheet"
    formats: Sequence[str] = ("png",)


def save_pictures(folder: Path, pictures: Iterable[Picture]) -> None:
    """Write the pictures, and `captions.json` with the words of those that have a PNG."""
    captions = {}
    for picture in pictures:
        picture.sheet.save(folder, picture.name, picture.formats)
        if "png" in picture.formats:
            captions[f"{picture.name}.png"] = {"title": picture.title, "caption": picture.caption}
    write_json(folder / "captions.json", captions)
