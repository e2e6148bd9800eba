from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from dimred.common.files import write_json
from dimred.report.gallery import figures_in, fit_into


@pytest.fixture
def folder(tmp_path):
    rng = np.random.default_rng(0)
    for name in ("b.png", "a.png"):
        Image.fromarray(rng.integers(256, size=(100, 2000, 3), dtype="u1")).save(tmp_path / name)
    write_json(
        tmp_path / "captions.json", {name: {"title": name, "caption": ""} for name in ("b.png", "a.png")}
    )
    return tmp_path


def test_figures_that_fit_are_untouched_and_in_order(folder):
    (pictures,) = fit_into([figures_in(folder)], 10**7)
    assert [picture.content for picture in pictures] == [(folder / f"{x}.png").read_bytes() for x in "ba"]


def test_heavy_figures_shrink_to_fit(folder):
    (pictures,) = fit_into([figures_in(folder)], 100_000)
    assert sum(len(picture.content) for picture in pictures) <= 100_000
    assert [Image.open(BytesIO(picture.content)).size for picture in pictures] == [(900, 45)] * 2


def test_figures_without_room_keep_their_words(folder):
    (pictures,) = fit_into([figures_in(folder)], 10)
    assert [(picture.title, picture.content) for picture in pictures] == [("b.png", b""), ("a.png", b"")]
