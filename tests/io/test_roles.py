"""What is in doubt stops a config, `init` settles it, and ordinary tables pass."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import pdist, squareform
from sklearn import datasets

from dimred.cli.guess import guess_reading
from dimred.common.errors import UserError
from dimred.io import reading
from dimred.io.reading import read_dataset

RNG = np.random.default_rng(0)
X = RNG.normal(5, 1, (30, 4)).round(3)
FRAME = pd.DataFrame(X, columns=list("abcd"))
CODES = np.arange(30) % 3 + 1
COUNTS = RNG.poisson(200, (30, 4))
DISTANCES = squareform(pdist(X))


def bare(*columns):
    return pd.concat(map(pd.DataFrame, columns), axis=1).to_csv(header=False, index=False)


def by_row(names, title=None, columns="ABCD"):
    return pd.DataFrame(COUNTS, names, list(columns)).to_csv(index_label=title)


def coded(values, code):
    return np.where(np.arange(30) % 10 == 3, code, values)


def guessed(content, name="t.csv", **arguments):
    Path(name).write_text(content)
    guess, raw = guess_reading(Path(name), **arguments)
    again = read_dataset(guess.spec)
    assert_array_equal(again.X, raw.X)
    assert (again.names, list(again.metadata), again.label) == (raw.names, list(raw.metadata), raw.label)
    return {key: getattr(guess.spec, key) for key in guess.reasons}, raw


HALF = np.where(np.tri(30), DISTANCES, np.nan)
WORDS = np.array(["u", "v"] * 15)
FLAGS = np.column_stack([COUNTS[:, :3], RNG.integers(0, 3, (30, 2))])
LONG_IDS = RNG.choice(10**7, 30, replace=False)
DOUBTS = {
    "class first": (bare(CODES, X), "x1 looks like a class code", {"label": "x1"}, X),
    "class beside counts": (bare(COUNTS, CODES), "x5 looks like a class code", {"label": "x5"}, COUNTS),
    "class after flags": (bare(FLAGS, CODES), "x6 looks like a class code", {"label": "x6"}, FLAGS),
    "class after text": (bare(WORDS, X, WORDS, CODES), "x7 looks like a class code", {"label": "x7"}, X),
    "long id": (bare(LONG_IDS, X), "x1 looks like an id", {"id": "x1"}, X),
    "id and class": (
        bare(100 + 3 * np.arange(30), CODES, X),
        "an id.*class code",
        {"id": "x1", "label": "x2"},
        X,
    ),
    "target": (
        FRAME.assign(Target=X[::-1, 0]).to_csv(index=False),
        "Set label: Target",
        {"label": "Target"},
        X,
    ),
    "Ensembl": (by_row([f"ENSMUSG{j:011}" for j in range(30)]), "genes", {"transpose": True}, COUNTS.T),
    "Entrez": (by_row(range(7, 37), "gene"), "genes", {"transpose": True, "id": "gene"}, COUNTS.T),
    "symbols": (
        by_row(["Actb", "Gapdh", "Xkr4", "Sox17", *"abcdefghijklmnopqrstuvwxyz"]),
        "genes",
        {"transpose": True},
        COUNTS.T,
    ),
    "ASVs": (by_row([f"ASV_{j}" for j in range(30)]), "taxa", {"transpose": True}, COUNTS.T),
    "HTSeq": (
        by_row([f"q{j}" for j in range(29)] + ["__no_feature"]),
        "genes",
        {"transpose": True},
        COUNTS[:-1].T,
    ),
    "distances": (
        pd.DataFrame(DISTANCES).add_prefix("s").to_csv(),
        "distance matrix",
        {"distance": "precomputed"},
        DISTANCES,
    ),
    "half of the distances": (
        pd.DataFrame(HALF).add_prefix("s").to_csv(),
        "distance matrix",
        {"distance": "precomputed"},
        HALF,
    ),
    "clades that sum their members": (
        by_row(["k__B", "k__B|p__F", *(f"k__B|p__F|s__{j}" for j in range(28))]),
        "taxa",
        {"transpose": True},
        COUNTS[2:].T,
    ),
    "code": (
        FRAME.assign(d=coded(X[:, 3], -200)).to_csv(index=False),
        r"Set missing_codes: \[-200\], or missing_codes: \[\]",
        {"missing_codes": (-200,), "missing": "drop"},
        np.column_stack([X[:, :3], coded(X[:, 3], np.nan)]),
    ),
    "code that is also an age": (
        pd.DataFrame({"answer": coded(CODES, 99), "age": range(99, 69, -1)}).to_csv(index=False),
        r"Set missing_codes: \{answer: \[99\]\}",
        {"missing_codes": {"answer": (99,)}, "missing": "drop"},
        np.column_stack([coded(CODES, np.nan), range(99, 69, -1)]),
    ),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_doubt_stops_a_config_and_is_settled_by_init_or_by_features(load, doubt):
    content, message, keys, values = DOUBTS[doubt]
    with pytest.raises(UserError, match=message):
        load("t.csv", content)
    found, raw = guessed(content)
    assert found == keys
    assert_array_equal(raw.X, values)
    assert len(load("t.csv", features="*", missing="mean").X) == 30


def test_a_doubt_can_be_settled_the_other_way(load):
    assert load("t.csv", DOUBTS["code"][0], missing_codes=[]).X.min() == -200
    assert_array_equal(load("t.csv", DOUBTS["Ensembl"][0], transpose=False).X, COUNTS)
    assert_array_equal(load("t.csv", DOUBTS["Ensembl"][0], id="x1").X, COUNTS)
    assert_array_equal(load("t.csv", DOUBTS["class first"][0], exclude="x1").X, X)


ORDINARY = {
    "wine": datasets.load_wine(as_frame=True).data.to_csv(index=False),
    "diabetes": bare(datasets.load_diabetes(scaled=False).data),
    "pixels": bare(datasets.load_digits().data[:300]),
    "frequencies": bare(CODES * 1000, X),
    "cylinders": FRAME.assign(cyl=2 + 2 * CODES).to_csv(index=False),
    "Likert items": bare(RNG.integers(1, 6, (60, 8))),
    "a scale about zero": bare(RNG.integers(-1, 4, (60, 8))),
    "genotypes": bare(RNG.binomial(2, RNG.uniform(0.1, 0.5, 40), (60, 40))),
    "counts": bare(RNG.poisson(RNG.lognormal(2, 2, 400), (40, 400))),
    "percentages": FRAME.assign(a=coded(RNG.integers(20, 90, 30), 99)).to_csv(index=False),
    "a perturbed gene per cell": FRAME.assign(gene=np.array(["TP53", "MYC", "PTEN"])[CODES - 1]).to_csv(
        index=False
    ),
    "a square table": bare(X[:4]),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_table_raises_no_question(load, name):
    shape = load("t.csv", ORDINARY[name]).X.shape
    found, raw = guessed(ORDINARY[name])
    assert (found.keys() - {"label"}, raw.X.shape) == (set(), shape)


SPECTRA = pd.DataFrame(np.tile(X, 3), columns=range(900, 924, 2))
TOTALS = pd.DataFrame(
    [*COUNTS, COUNTS.sum(axis=0)], [*(f"land{i}" for i in range(30)), "Everywhere"], list("abcd")
)
HINTS = {
    "design": (
        FRAME.assign(year=2020, block=CODES, plot=range(30)),
        {"exclude": ("year", "block", "plot")},
        (30, 4),
    ),
    "quality": (FRAME.assign(quality=CODES + 4), {"label": "quality"}, (30, 4)),
    "a counter": (FRAME.assign(n=range(5, 35)), {"exclude": ("n",)}, (30, 4)),
    "outcome": (FRAME.assign(sick=CODES // 3), {"label": "sick"}, (30, 4)),
    "one flag of two": (FRAME.assign(manual=CODES % 2, turbo=CODES // 3), {}, (30, 6)),
    "outcome beside a factor": (FRAME.assign(sex=WORDS, sick=CODES // 3), {"label": "sick"}, (30, 4)),
    "last codes": (FRAME.assign(segment=CODES), {"label": "segment"}, (30, 4)),
    "sorted first codes": (FRAME.assign(a=np.sort(CODES)), {"label": "a"}, (30, 3)),
    "coordinates": (FRAME.assign(lat=X[:, 0] + 1, lon=X[:, 1] + 1), {"exclude": ("lat", "lon")}, (30, 4)),
    "signs as classes": (FRAME.assign(verdict=["+", "-"] * 15), {"label": "verdict"}, (30, 4)),
    "counted words": (
        pd.DataFrame(np.eye(30, 4, dtype=int) * 3, columns=["a", "day", "well", "you"]),
        {},
        (30, 4),
    ),
    "a suffix of R's merge": (FRAME.assign(**{"count.y": CODES + 5}), {}, (30, 5)),
    "batch is no label": (FRAME.assign(batch=["u", "v"] * 15), {}, (30, 4)),
    "spectra": (
        SPECTRA.assign(sugar=X[:, 0], fat=X[:, 1]),
        {"label": "sugar", "exclude": ("fat",)},
        (30, 12),
    ),
    "spectra in columns": (
        SPECTRA.T.add_prefix("s").reset_index(names="Wavelength"),
        {"transpose": True, "id": "Wavelength"},
        (30, 12),
    ),
    "spectra beside an axis without a name": (
        pd.DataFrame(np.sin(np.arange(400.5, 520)[:, None] / [20, 21, 22]), np.arange(400.5, 520))
        .add_prefix("s")
        .reset_index(names=""),
        {"transpose": True, "id": "x1"},
        (3, 120),
    ),
    "a row of labels": (
        pd.concat(
            [pd.DataFrame([list("uuvv")], ["Label"], list("abcd")), FRAME.rename("m{}".format)]
        ).reset_index(),
        {"transpose": True, "label": "Label"},
        (4, 30),
    ),
    "taxonomy beside counts": (
        pd.DataFrame(COUNTS * (X > 5)).add_prefix("s").rename("q{}".format).assign(Genus=WORDS).reset_index(),
        {"transpose": True},
        (4, 30),
    ),
    "peaks": (
        pd.DataFrame({"mz": 100 * X[:, 0], "rt": X[:, 1]}).join(FRAME),
        {"transpose": True, "exclude": ("mz", "rt")},
        (4, 30),
    ),
    "serial numbers": (FRAME.assign(a=207_800_000 + LONG_IDS), {"exclude": ("a",)}, (30, 3)),
    "mostly empty": (FRAME.assign(d=FRAME.d[:9]), {"max_missing": 0.5}, (30, 3)),
    "total": (TOTALS.reset_index(names="land"), {"exclude_samples": ("Everywhere",)}, (30, 4)),
    "a word for missing": (
        FRAME.assign(d=["n.d.", *X[1:, 3]]),
        {"missing_codes": ("n.d.",), "missing": "drop"},
        (30, 4),
    ),
    "replicates": (
        pd.DataFrame(RNG.normal(8, 2, (1000, 1)) + RNG.normal(0, 0.3, (1000, 4)))
        .set_axis(["wt_1", "wt_2", "ko_1", "ko_2"], axis=1)
        .rename("q{}".format)
        .reset_index(),
        {"transpose": True},
        (4, 1000),
    ),
    "runs": (
        FRAME.set_axis([f"SRR100000{j}" for j in range(4)], axis=1).rename("r{}".format).reset_index(),
        {"transpose": True},
        (4, 30),
    ),
}


@pytest.mark.parametrize("hint", HINTS)
def test_init_follows_weaker_hints(load, hint):
    frame, keys, shape = HINTS[hint]
    found, raw = guessed(frame.to_csv(index=False))
    assert (found, raw.X.shape) == (keys, shape)


def test_columns_that_are_interchangeable_are_samples_and_those_in_an_order_are_not(load):
    rng = np.random.default_rng(1)
    levels, noise = rng.normal(6, 2.5, (1000, 1)), rng.normal(0, 0.3, (1000, 12))
    names = [f"{a}{b}" for a in "bcd" for b in "stuv"]

    def table(logs, rows):
        return pd.DataFrame(np.exp(logs).round(1), columns=names)[:rows].rename("q{}".format).to_csv()

    assert guessed(table(levels + noise, 100))[1].X.shape == (12, 100)
    assert guessed(bare(levels + noise))[1].X.shape == (12, 1000)
    assert guessed(bare(levels + noise.cumsum(axis=1).cumsum(axis=1) / 9))[1].X.shape == (1000, 12)
    assert guessed(bare(levels + noise.cumsum(axis=0) / 9))[1].X.shape == (1000, 12)
    assert guessed(table(levels + noise, 100), label="bs")[1].X.shape == (100, 11)
    assert guessed(table(levels + noise + np.arange(12) % 5 * 2, 1000))[1].X.shape == (1000, 12)


def test_a_bare_column_of_labels_is_joined_in_order(load):
    Path("y.txt").write_text(bare(CODES))
    data = load("t.csv", bare(X), metadata="y.txt")
    assert_array_equal(data.classes.codes, CODES - 1)


def test_init_turns_a_table_whose_columns_are_in_the_sheet_and_parses_it_once(load, monkeypatch):
    Path("s.csv").write_text("tube,dose\nD,high\nC,high\nB,low\nA,low\n")
    Path("t.csv").write_text(by_row([f"q{j}" for j in range(30)]))
    opened, read_file = [], reading._read_file
    monkeypatch.setattr(
        reading, "_read_file", lambda path, *rest: opened.append(path.name) or read_file(path, *rest)
    )
    guess, raw = guess_reading(Path("t.csv"), Path("s.csv"))
    assert_array_equal(raw.X, COUNTS.T)
    assert (guess.spec.label, raw.metadata["dose"].tolist()) == ("dose", ["low", "low", "high", "high"])
    assert opened == ["t.csv", "s.csv"]


def test_init_sets_the_key_without_which_a_file_cannot_be_read(load):
    np.savez("t.npz", small=X[:5], large=X)
    guess, raw = guess_reading(Path("t.npz"))
    assert (guess.spec.layer, raw.X.shape, len(guess.warnings)) == ("large", X.shape, 1)
    assert guessed("a;b\n1,250;2\n950;3\n")[0] == {"decimal": ","}
    arff = "@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n3,5\n"
    assert guessed(arff, "t.dat")[0] == {"format": "arff"}


def test_a_vector_of_labels_shows_which_way_an_array_lies(load):
    np.savez("t.npz", data=X.T, label=CODES)
    assert_array_equal(load("t.npz").X, X)
    np.savez("u.npz", data=X, wavelength=np.arange(4))
    assert_array_equal(load("u.npz").X, X)


def test_genes_with_a_label_of_their_own_are_the_samples(load):
    frame = FRAME.assign(pathway=WORDS).rename("ENSG{:011}".format)
    found, raw = guessed(frame.to_csv(), label="pathway")
    assert (found, raw.X.shape) == ({"label": "pathway", "transpose": False}, X.shape)


@pytest.mark.parametrize(
    ("frame", "warning"),
    [
        (pd.DataFrame({"variable": WORDS, "value": X[:, 0]}), "Pivot"),
        (FRAME.assign(d=[f"{value} mm" for value in X[:, 3]]), "d: numbers with units"),
    ],
)
def test_init_warns_of_what_no_key_can_settle(load, frame, warning):
    frame.to_csv("t.csv", index=False)
    assert warning in " ".join(guess_reading(Path("t.csv"))[0].warnings)


def test_features_are_chosen_by_name_or_pattern(load):
    table = "id,ASV1,depth,ASV2,x[1],note,plot_id\nu,1,<5,2,3,a,7\nv,4,9,5,6,a,8\n"
    data = load("t.csv", table, features=["ASV*", "x[1]", "plot_id"])
    assert (data.feature_names, list(data.metadata)) == (
        ("ASV1", "ASV2", "x[1]", "plot_id"),
        ["depth", "note"],
    )
    assert data.ids.tolist() == ["u", "v"]
    with pytest.raises(UserError, match="no numeric column matches 'OTU"):
        load("t.csv", features=["ASV*", "OTU*"])
    with pytest.raises(UserError, match="column note: 'a' is not a number"):
        load("t.csv", features=["ASV*", "note"])
    data = load("t.csv", by_row([f"q{j}" for j in range(30)]), transpose=True, features="q?")
    assert_array_equal(data.X, COUNTS[:10].T)
    assert not data.metadata


def test_excluded_samples_leave_a_distance_matrix_square(load):
    names = [f"s{i}" for i in range(30)]
    content = pd.DataFrame(DISTANCES, names, names).to_csv()
    assert_array_equal(
        load("t.csv", content, distance="precomputed", exclude_samples="s0").X, DISTANCES[1:, 1:]
    )
    with pytest.raises(UserError, match=r"no sample 'S0'\. Did you mean 's0'"):
        load("t.csv", distance="precomputed", exclude_samples="S0")


def test_mostly_missing_features_and_then_samples_are_dropped(load):
    data = load("t.csv", "a,b,c\n1,2,\n3,,\n,,9\n5,6,\n", max_missing=0.5, missing="mean")
    assert_array_equal(data.X, [[1, 2], [3, 4], [5, 6]])
    assert (data.ids.tolist(), list(data.metadata)) == (["1", "2", "4"], ["c"])
