"""A folder of images, each flattened into a row. Subfolders are classes."""

from collections import Counter
from pathlib import Path

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count
from dimred.io.formats import members
from dimred.io.raw import Raw, check_dense_size, text
from dimred.io.tables.table import Request
from dimred.numerics.parallel import map_blocks

_GREY, _DEEP_GREY = {"1", "L", "LA"}, {"I", "I;16", "I;16B", "I;16L", "F"}
_IMAGES_PER_BLOCK = 64


def read_images(folder: Path, request: Request) -> Raw:
    from PIL import Image

    if not folder.is_dir():
        raise UserError("this is one image. Give a folder of images, perhaps with a subfolder per class.")
    files = members(folder, "images")
    sizes, modes = Counter[tuple[int, int]](), set()
    for file in files:
        with Image.open(file) as image:
            sizes[image.size] += 1
            modes.add(image.mode)
    if modes & _DEEP_GREY and not modes <= _DEEP_GREY:
        raise UserError("some images have 8 bits per pixel and others more. Save all at one depth.")
    mode = "F" if modes <= _DEEP_GREY else "L" if modes <= _GREY else "RGB"
    (width, height), usual = sizes.most_common(1)[0]
    pixels = width * height * Image.getmodebands(mode)
    check_dense_size(len(files), pixels, "Scale the images down, or embed them with a model first.")
    X = np.empty((len(files), pixels), np.float32 if mode == "F" else np.uint8)

    def decode(rows: slice) -> None:
        for row, file in enumerate(files[rows], rows.start):
            try:
                with Image.open(file) as image:
                    X[row] = np.asarray(image.convert(mode).resize((width, height))).ravel()
            except OSError as error:
                raise UserError(f"{file} is damaged ({error}). Replace or remove it.") from None

    map_blocks(decode, len(files), _IMAGES_PER_BLOCK)
    names = [file.relative_to(folder) for file in files]
    classes = text(name.parent.name for name in names)
    metadata = {"class": classes} if len(set(classes)) > 1 else {}
    if len({name.parent.parent for name in names}) > 1:  # such as train/ and test/
        metadata["folder"] = text(name.parent.parent.as_posix() for name in names)
    notes = [f"Images of {width} x {height} pixels, {'in colour' if mode == 'RGB' else 'grey'}."]
    if usual < len(files):
        notes.append(f"Scaled {count(len(files) - usual, 'image')} to that size, which is the most common.")
    ids = text(name.as_posix() for name in names)
    label = "class" if "class" in metadata else None
    return Raw(X, ids=ids, id_name="file", metadata=metadata, label=label, holds="images").noting(*notes)
