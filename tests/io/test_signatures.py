"""Known text layouts, read without any key."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dimred.common.errors import UserError
from dimred.io.tables import delimited, pieces

VALUES = np.array([[5, 0, 12, 7], [3, 8, 40, 1], [9, 2, 33, 6]])
GENES, SAMPLES = ("g1", "g2", "g3", "g4"), ["A", "B", "C"]


def per_gene(*annotations):
    return [[gene, *annotations, *VALUES[:, j]] for j, gene in enumerate(GENES)]


def per_sample(before, between=()):
    return [[*before, sample, *between, *VALUES[i]] for i, sample in enumerate(SAMPLES)]


LAYOUTS = {
    "featureCounts": [
        ["# Program:featureCounts v2; Command: a, b"],
        ["Geneid", "Chr", "Start", "End", "Strand", "Length", *SAMPLES],
        *per_gene(1, 100, 900, "+", 801),
    ],
    "BIOM": [["# Constructed from biom file"], ["#OTU ID", *SAMPLES], *per_gene()],
    "GCT 1.2": [["#1.2"], [4, 3], ["Name", "Description", *SAMPLES], *per_gene(7157)],
    "GCT 1.3": [
        *(["#1.3"], [4, 3, 2, 1], ["id", "entrez", "landmark", *SAMPLES]),
        *(["dose", -666, -666, 1, 1, 10], *per_gene(7157, 1)),
    ],
    "GEO": [
        *[["!Series_summary", "long, long text"]] * 400,
        ["!Sample_characteristics_ch1", "dose: 1", "dose: 1", "sex: f"],
        ["!Sample_characteristics_ch1", "sex: m", "sex: f", "dose: 10"],
        *(["!series_matrix_table_begin"], ["ID_REF", *SAMPLES], *per_gene(), ["!series_matrix_table_end"]),
    ],
    "MaxQuant": [
        ["Protein IDs", "Score", "Intensity A", *(f"LFQ intensity {name}" for name in SAMPLES), "Reverse"],
        ["REV_1", 1.5, 4, 4, 4, 4, "+"],
        *([*row, ""] for row in per_gene(2.5, 9)),
    ],
    "FragPipe": [
        ["Protein", "Protein Length", "A Intensity", *(f"{name} MaxLFQ Intensity" for name in SAMPLES)],
        *per_gene(300, 9),
    ],
    "PLINK": [["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE", *GENES], *per_sample([7], [0, 0, 1, -9])],
    "PLINK by variant": [
        ["CHR", "SNP", "(C)M", "POS", "COUNTED", "ALT", *SAMPLES],
        *([1, *row] for row in per_gene(0, 900, "A", "G")),
    ],
    "MetaboLights": [
        ["database_identifier", "metabolite_identification", "mass_to_charge", "charge", *SAMPLES],
        *(["CHEBI:1", *row] for row in per_gene(90.5, 1)),
    ],
    "Bracken": [
        ["name", "taxonomy_id", "taxonomy_lvl", *(f"{name}.bracken_num" for name in SAMPLES), "A_frac"],
        *([*row, 0.25] for row in per_gene(562, "S")),
    ],
    "mothur": [["label", "Group", "numOtus", *GENES], *per_sample([0.03], [4])],
    "Qualtrics": [
        ["StartDate", "Progress", "ResponseId", *GENES],
        ["Start Date", "Progress", "Response ID", "One?", "Two,\nor not?", "Three?", "Four?"],
        [f'{{"ImportId":"{number}"}}' for number in range(7)],
        *per_sample(["2024-01-31 10:00", 100]),
    ],
    "Eurostat": [
        ["geo\\TIME_PERIOD", *GENES],
        *([name, f"{first} ep", *rest] for name, first, *rest in per_sample([])),
    ],
}


@pytest.fixture(params=["csv", "arrow in pieces"])
def any_parser(request, monkeypatch):
    if request.param != "csv":
        monkeypatch.setattr(delimited, "ARROW_PAYS_BYTES", 0)
        monkeypatch.setattr(pieces, "PIECE_BYTES", 30)
        monkeypatch.setattr(pieces, "_ROWS_AT_LEAST", 0)


def spelled(rows, delimiter="\t", line_end="\n", encoding="utf-8"):
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=line_end).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.mark.parametrize(
    "spelling", [("\t", "\n", "utf-8"), (",", "\r\n", "utf-8-sig"), (";", "\n", "utf-16")]
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_read_right_however_it_is_spelled(load, any_parser, layout, spelling):
    data = load("t.txt", spelled(LAYOUTS[layout], *spelling))
    assert_array_equal(data.X, VALUES)
    assert (data.ids.tolist(), data.feature_names, data.label) == (SAMPLES, GENES, None)
    if layout in ("GCT 1.3", "GEO"):
        assert data.metadata["dose"].tolist() == [1, 1, 10]


def test_the_family_is_none_of_plinks_components(load):
    data = load("t.eigenvec", spelled([["#FID", "IID", "PC1", "PC2", "PC3", "PC4"], *per_sample([0])]))
    assert_array_equal(data.X, VALUES)


def test_the_config_overrides_a_layout(load):
    content = spelled(LAYOUTS["featureCounts"])
    assert_array_equal(load("t.txt", content, transpose=False).X, VALUES.T)
    assert_array_equal(load("t.txt", transpose=True, exclude=["Start", "End", "Length", "B"]).X, VALUES[::2])


def test_samples_named_by_their_files_are_found_in_a_sheet(load):
    rows = [
        [
            "Geneid",
            "Chr",
            "Start",
            "End",
            "Strand",
            "Length",
            "out/A.bam",
            "out/B.sorted.bam",
            "CAligned.out.bam",
        ]
    ]
    Path("s.csv").write_text("name,group\nC,z\nA,x\nB,y\n")
    data = load("t.txt", spelled(rows + per_gene(1, 1, 9, "+", 9)), metadata="s.csv")
    assert data.metadata["group"].tolist() == ["x", "y", "z"]


@pytest.mark.parametrize("count_line", ["6 3\n", ""])
def test_quote_marks_belong_to_the_words_of_word_vectors(load, any_parser, count_line):
    words, X = ["the", '"', ",", "'s", '"so', "1"], np.random.default_rng(0).normal(size=(6, 3))
    lines = (f"{word} {' '.join(map(str, row))} \n" for word, row in zip(words, X, strict=True))
    data = load("t.vec", count_line + "".join(lines))
    assert_array_equal(data.X, X)
    assert data.ids.tolist() == words


def test_stray_quotes_do_not_swallow_rows(load):
    with pytest.raises(UserError, match="line 3 opens a quote that runs over"):
        load("t.tsv", 'name\ta\tb\nu\t1\t2\n"v\t3\t4\nw\t5\t6\nx"\t7\t8\ny\t9\t1\nz\t2\t3\n')


ARFF = r"""% It's a comment
@RELATION toy
@ATTRIBUTE 'mass (g)'	REAL
@attribute plate {1, 2}
@attribute day date "yyyy-MM-dd"
@attribute count integer [0,99]
@attribute kind{'a, b','it\'s'}

@DATA
1.5,1,2024-01-31,3,'a, b'
% another
2.5, 2, 2024-01-31, ?, 'it\'s'
4,1,2024-02-01,7,'a, b'
%
"""


def test_arff_declares_its_columns(load, any_parser):
    data = load("t.arff", ARFF, missing="mean")
    assert_array_equal(data.X, [[1.5, 3], [2.5, 5], [4, 7]])
    assert (data.feature_names, list(data.metadata)) == (("mass (g)", "count"), ["plate", "day", "kind"])
    assert (data.label, data.classes.names) == ("kind", ("a, b", "it's"))
    with pytest.raises(UserError, match="line 12, column count"):
        load("t.arff")
    with pytest.raises(UserError, match="sparse"):
        load("t.arff", ARFF.partition("@DATA")[0] + "@data\n{0 1.5}\n")


@pytest.mark.parametrize(("roles", "label"), [("meta\t\t\t\tclass", "y"), ("\t\t\t\t", None)])
def test_orange_declares_its_columns_below_the_header(load, roles, label):
    data = load("t.tab", f"name\ta\tb\tcode\ty\nstring\tc\t\t0 1\td\n{roles}\nu\t1\t2\t0\t1\nv\t3\t4\t1\t2\n")
    assert (data.X.tolist(), data.ids.tolist(), data.label) == ([[1, 2], [3, 4]], ["u", "v"], label)


def test_the_count_line_of_scikit_learns_files_is_no_header(load):
    data = load("t.csv", "2,2,red,blue\n0.5,1.5,0\n2.5,3.5,1\n", label="x3")
    assert data.X.tolist() == [[0.5, 1.5], [2.5, 3.5]]
    assert len(load("t.csv", "2,2,red\n1,3,blue\n4,5,red\n").X) == 3
