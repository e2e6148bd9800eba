import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pyarrow
import pytest
from numpy.testing import assert_array_equal

from dimred.common.errors import UserError
from dimred.io.tables import delimited, pieces
from dimred.numerics.parallel import threads

FRAME = pd.DataFrame(
    {
        "site": ["señal", "forêt", "a, b; c", "señal", "forêt", "señal"],
        "mass": [3750.5, 1200.25, 980.0, 4100.75, 15.5, 2.125],
        "delta": [-0.5, 1.25, 3.0, -2.75, 0.125, 8.5],
        "count": [3, 14, 15, 92, 65, 35],
    },
    index=pd.Index(["007", "s2", "s3", "s4", "s5", "s6"], name="id"),
)
VALUES = FRAME[["mass", "delta", "count"]].to_numpy()
CLEAN = FRAME.to_csv()
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture(params=["csv", "arrow", "arrow in pieces"])
def any_parser(request, monkeypatch):
    if request.param != "csv":
        monkeypatch.setattr(delimited, "ARROW_PAYS_BYTES", 0)
    if request.param == "arrow in pieces":
        monkeypatch.setattr(pieces, "PIECE_BYTES", 150)
        monkeypatch.setattr(pieces, "_ROWS_AT_LEAST", 0)


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", data)
    return buffer.getvalue()


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(decimal=","),
    "tabs": FRAME.to_csv(sep="\t"),
    "bars": FRAME.to_csv(sep="|"),
    "spaces": FRAME.to_csv(sep=" "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": FRAME.to_csv(sep="\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Field season, 2024\n\n" + CLEAN,
    "padded title": "Exported,2024,,,\n,,,,\n" + CLEAN,
    "separator hint": "sep=;\n" + FRAME.to_csv(sep=";"),
    "group names": ",,size,size,other\n" + CLEAN,
    "units": f"{HEADER}\n,,g,mm,-\n{BODY}",
    "empty rows": CLEAN.replace("\ns3", "\n\n  \n,,,,\ns3") + ",,,,\n\n",
    "spaces around names": HEADER.replace(",", " , ") + "\n" + BODY,
    "spaces before quotes": FRAME.to_csv(quoting=1).replace('","', '", "'),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "delimiter after each row of data": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "unnamed index": CLEAN.removeprefix("id"),
    "R's row names": '""' + FRAME.to_csv(quoting=2).removeprefix('"id"'),
    "R's short header": FRAME.to_csv(sep=" ", quoting=2).removeprefix('"id" '),
    "thousands": CLEAN.replace("3750.5", '"3,750.5"').replace("1200.25", "1 200.25"),
    "minus signs": CLEAN.replace("-", "−"),
    "separate accents": CLEAN.replace("ñ", "n\u0303", 1),
    "totals": CLEAN + "Total,," + ",".join(map(str, VALUES.sum(axis=0))),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(load, any_parser, way):
    data = load("My table.CSV", SAVED[way], label="site")
    assert_array_equal(data.X, VALUES)
    assert data.feature_names == ("mass", "delta", "count")
    assert data.ids.tolist() == FRAME.index.tolist()
    assert {name: column.tolist() for name, column in data.metadata.items()} == {"site": FRAME.site.tolist()}


@pytest.mark.parametrize(
    ("ending", "compress"),
    {
        "gz": gzip.compress,
        "BZ2": bz2.compress,
        "xz": lzma.compress,
        "zip": zipped,
        "zst": lambda data: pyarrow.compress(data, "zstd", asbytes=True),
    }.items(),
)
def test_compressed_tables(load, ending, compress):
    assert_array_equal(load(f"t.csv.{ending}", compress(CLEAN.encode())).X, VALUES)


def test_a_rarer_encoding_can_be_named(load):
    data = load("t.csv", "город,x\nТверь,1\nОмск,2\n".encode("cp1251"), encoding="cp1251")
    assert (data.id_name, data.ids.tolist()) == ("город", ["Тверь", "Омск"])


def test_many_pieces_give_the_same_on_any_number_of_threads(load, any_parser):
    X = np.random.default_rng(0).normal(size=(400, 3))
    notes = [f'line one\n"two", {row}' if row % 50 == 7 else "plain" for row in range(399)] + ["forêt"]
    text = pd.DataFrame(X, columns=list("abc")).assign(note=notes).to_csv(index=False)
    for count in (1, 3):
        with threads(count):
            data = load("t.csv", text.encode("cp1252"))
        assert_array_equal(data.X, X)
        assert data.metadata["note"].tolist() == notes


@pytest.mark.parametrize("options", [{}, {"delimiter": ","}, {"fmt": "%12.3f"}, {"header": "x1 x2 x3"}])
def test_numpy_text_files(load, any_parser, options):
    np.savetxt("t.txt", VALUES, **options)
    data = load("t.txt")
    assert_array_equal(data.X, VALUES)
    assert data.feature_names == ("x1", "x2", "x3")


def test_a_table_without_a_header_keeps_its_first_row(load):
    data = load("t.csv", BODY, label="x2")
    assert_array_equal(data.X, VALUES)
    assert data.ids[0] == "007"
    with pytest.raises(UserError, match="first: line 1, column x2"):
        load("t.csv", "1.5,,\n2,3,4\n5,6,7.5\n")


@pytest.mark.parametrize("names", [[0, 1, 2], [400, 405, 420], [7157, 672, 1956]])
@pytest.mark.parametrize("index", [False, True])
def test_numbers_can_be_names(load, names, index):
    data = load("t.csv", pd.DataFrame(VALUES, columns=names).to_csv(index=index))
    assert_array_equal(data.X, VALUES)
    assert data.feature_names == tuple(map(str, names))


def test_header_overrides_the_guess(load):
    assert load("t.csv", "5,3\n1,7\n4,2\n").X.shape == (3, 2)
    assert load("t.csv", header=True).feature_names == ("5", "3")
    assert load("t.csv", "0,1\n1.5,7\n4,2\n", header=False).X.shape == (3, 2)


def test_numbers_that_could_all_be_thousands_get_a_note(load):
    data = load("t.csv", "a;b\n6.544;1.200\n7.125;2.350\n")
    assert data.X[0, 0] == 6.544
    assert any("6.544 was read as a fraction" in line for line in data.summary)
    assert load("t.csv", decimal=",").X[0, 0] == 6544


def test_a_doubtful_decimal_mark_is_asked_for(load):
    with pytest.raises(UserError, match=r"1\.250 may be a fraction or thousands"):
        load("t.csv", "a;b\n950;1\n1.250;2\n")
    assert load("t.csv", decimal=",").X[1, 0] == 1250
    assert load("t.csv", decimal=".").X[1, 0] == 1.25


@pytest.mark.parametrize("name", ["", "id", "Index", "Unnamed: 0", "Sample Number", "patientID"])
def test_a_numeric_id_is_no_feature(load, name):
    data = load("t.csv", f"{name},a\n30,1.5\n10,2.5\n20,0.5\n")
    assert (data.ids.tolist(), data.feature_names) == (["30", "10", "20"], ("a",))


def test_roles_of_columns(load):
    data = load(
        "t.csv",
        "index,subject_id,day,visit date,plate,zip,a,a,acid,blank\n"
        "1.33,5,2024-01-31,45322,1_2,01234,1,4,7,\n"
        "1.52,5,2024-01-31,45323,1_2,09999,2,5,8,\n",
        exclude="zip",
    )
    assert data.feature_names == ("index", "a", "a_2", "acid")
    assert list(data.metadata) == ["subject_id", "day", "visit date", "plate", "zip", "blank"]
    assert data.metadata["zip"].tolist() == ["01234", "09999"]
    assert "Not features (identifier): subject_id." in data.summary


def test_a_column_that_starts_empty_is_judged_as_a_whole(load):
    data = load("t.csv", "a,late,note,b\n" + "1,,,3\n" * 400 + "1,2,hello,3\n" * 2, missing="drop")
    assert_array_equal(data.X, [[1, 2, 3]] * 2)
    assert data.metadata["note"].tolist() == ["hello"] * 2


@pytest.mark.parametrize("row", [0, 3, 450])
def test_a_stray_cell_is_quoted_with_its_line_and_column(load, any_parser, row):
    lines = [f"{number}.5,{number}" for number in range(500)]
    lines[row] = lines[-1] = "1.5,<LOD"
    with pytest.raises(UserError, match=f"t.csv: line {row + 4}, column b: '<LOD' is not a number"):
        load("t.csv", "Title\n\na,b\n" + "\n".join(lines), missing="drop")


def test_a_column_that_is_mostly_one_word_is_not_dropped_silently(load):
    with pytest.raises(UserError, match="line 2, column b: 'low'"):
        load("t.csv", "a,b\n" + "1,low\n" * 9 + "2,0.5\n3,0.7\n")


@pytest.mark.parametrize("cell", ["", "NA", "n/a", "?", "inf", "-Inf"])
def test_a_missing_value_is_an_error_that_names_it(load, any_parser, cell):
    with pytest.raises(UserError, match=r"1 row with missing .* \(first: line 5, column b\)\. Set missing"):
        load("t.csv", f"a,b\n1,2\n\n3,4\n5,{cell}\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (HEADER, "no rows of data"),
        (CLEAN[:-10], "line 7 has 3 of the table's 5 cells"),
        (CLEAN.replace("s4,", "s4,x,"), "line 5 has 6 of the table's 5 cells"),
        ('a,b\n1,x\n2,y\n3,"z\n4,w\n', "line 4 opens a quote"),
        ("a,b\nx,y\nx,y\n", "no column of numbers"),
        (bytes(range(256)) * 8, "not text"),
        (bytes(1000), "not text"),
    ],
)
def test_a_bad_file_gets_one_line(load, any_parser, content, message):
    with pytest.raises(UserError, match=f"^t.csv: .*{message}.*\\Z"):
        load("t.csv", content)


def test_a_truncated_archive_is_refused(load):
    with pytest.raises(UserError, match="cut short"):
        load("t.csv.gz", gzip.compress(CLEAN.encode())[:-20])


def test_a_misspelt_column_gets_a_suggestion(load):
    with pytest.raises(UserError, match=r"label: there is no column 'Site'\. Did you mean 'site'"):
        load("t.csv", CLEAN, label="Site")
    with pytest.raises(UserError, match="id: there is no column 'id'"):
        load("t.csv", "a,b\n1,2\n3,5\n", id="id")


def test_transposed_with_a_row_of_labels(load, any_parser):
    data = load("t.csv", FRAME.T.to_csv(), transpose=True, label="site", exclude="count")
    assert_array_equal(data.X, VALUES[:, :2])
    assert (data.feature_names, data.ids.tolist()) == (("mass", "delta"), FRAME.index.tolist())
    assert data.metadata["site"].tolist() == FRAME.site.tolist()


def test_transposed_with_columns_about_the_genes(load):
    text = "gene_id\tabout\tlength\tA\tB\n7157\tp53\t900\t1\t2\n672\tBRCA1\t800\t3\t4\nTotal\t\t\t4\t6\n"
    data = load("t.tsv", text, transpose=True, exclude="length")
    assert_array_equal(data.X, [[1, 3], [2, 4]])
    assert (data.feature_names, data.ids.tolist()) == (("7157", "672"), ["A", "B"])


def test_excel_skips_a_cover_sheet_and_takes_a_named_one(load):
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"About": ["Field notes"]}).to_excel(book, sheet_name="Cover", index=False)
        FRAME.assign(day=pd.Timestamp("2024-01-31")).to_excel(book, sheet_name="Data", startrow=2, startcol=1)
        FRAME.assign(mass=[1, 2, "lost", 4, 5, 6]).to_excel(book, sheet_name="2023")
    data = load("t.xlsx")
    assert_array_equal(data.X, VALUES)
    assert (data.ids.tolist(), data.metadata["day"][0][:10]) == (FRAME.index.tolist(), "2024-01-31")
    with pytest.raises(UserError, match="line 4, column mass: 'lost'"):
        load("t.xlsx", sheet=2023)
    with pytest.raises(UserError, match="Did you mean 'Data'"):
        load("t.xlsx", sheet="data")


def test_parquet_keeps_its_index_and_its_categories(load):
    FRAME.assign(plate=pd.Categorical(list("121212")), day=pd.Timestamp("2024-01-31")).to_parquet("t.parquet")
    data = load("t.parquet")
    assert_array_equal(data.X, VALUES)
    assert (data.ids.tolist(), list(data.metadata)) == (FRAME.index.tolist(), ["site", "plate", "day"])
    FRAME.assign(count=pd.array([1, None, 3, 4, 5, 6], "Int64")).to_parquet("t.parquet")
    with pytest.raises(UserError, match="row 2, column count"):
        load("t.parquet")


@pytest.mark.parametrize(
    "footer", ["\nSource: the census\n", 'Notes,,\n"1) As of May, or June",,\n\n', "```", "\x1a"]
)
def test_notes_below_a_table_are_skipped(load, any_parser, footer):
    data = load("t.csv", f"name,a,b\nu,1,2\nv,3,4\nw,5,6\nx,7,9\ny,0,1\nz,2,2\n{footer}")
    assert data.ids.tolist() == list("uvwxyz")


def test_a_last_sample_without_values_is_no_note(load):
    with pytest.raises(UserError, match="missing"):
        load("t.csv", "name,a,b\nu,1,2\nv,3,4\nNew York,,\n")


def test_names_in_single_quotes(load):
    assert load("t.csv", "'a b' 'c'\n1 2\n3 5\n").feature_names == ("a b", "c")


def test_a_table_of_words_without_a_header_keeps_its_first_rows(load):
    rows = ["y,y,y", "y,n,m", "n,m,n", "m,y,m", "n,n,y", "m,m,n"]
    assert len(load("t.csv", "\n".join(rows), categorical=["x1", "x2", "x3"]).X) == 6
    assert len(load("t.csv", "\n".join(["a,b,c", *rows]), categorical=["a", "b", "c"]).X) == 6


def test_numbers_beside_the_name_of_a_column_of_classes_are_names_too(load):
    rows = [f"{row * row % 7},{'AP'[row % 2]},{row % 5}" for row in range(30)]
    assert load("t.csv", "\n".join(["12,call,3", *rows])).feature_names == ("12", "3")
    assert len(load("t.csv", "\n".join(["12,A,3", *rows]), features="x[13]").X) == 31
