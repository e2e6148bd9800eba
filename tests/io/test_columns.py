from pathlib import Path

import numpy as np
import pytest

from dimred.common.errors import UserError

TABLE = "id,a,b\n01,1,2\n02,3,4\n03,5,7\n"


def test_a_sheet_is_joined_by_id_not_by_order(load):
    Path("s.csv").write_text("tube;group;age;sample\nt3;y;30,5;03\nt1;x;10;01\nt9;z;1;09\nt2;x;20;02\n")
    data = load("t.csv", TABLE, metadata="s.csv", label="group")
    assert data.metadata["group"].tolist() == ["x", "x", "y"]
    assert data.metadata["tube"].tolist() == ["t1", "t2", "t3"]
    assert data.metadata["age"].tolist() == [10, 20, 30.5]
    assert data.feature_names == ("a", "b")
    assert "1 id only in the sample sheet: 09." in data.summary


@pytest.mark.parametrize("top", ["id,group", "Study,\n,\nid,group", "# a note\nid,group", ",group", "group"])
def test_a_sheet_without_numbers_finds_its_header(load, top):
    Path("s.csv").write_text(f"{top}\nb,x\na,y\n")
    assert load("t.csv", "id,u\na,1\nb,2\n", metadata="s.csv").metadata["group"].tolist() == ["y", "x"]


def test_ids_that_do_not_match_are_named(load):
    Path("s.csv").write_text("id,group\n01,x\n2,y\n03,z\n")
    with pytest.raises(
        UserError, match=r"s.csv: 1 sample not in the sample sheet: 02\. 1 id only in .*: 2\."
    ):
        load("t.csv", TABLE, metadata="s.csv")
    data = load("t.csv", metadata="s.csv", missing="drop")
    assert (data.X[:, 0].tolist(), data.metadata["group"].tolist()) == ([1, 5], ["x", "z"])


def test_a_sheet_may_not_repeat_an_id(load):
    Path("s.csv").write_text("id,group\n01,x\n02,y\n02,z\n03,z\n")
    with pytest.raises(UserError, match="more than one row has the id 02"):
        load("t.csv", TABLE, metadata="s.csv")


def test_a_bare_array_takes_its_names_from_the_sheet(load):
    np.save("a.npy", np.eye(3))
    Path("s.csv").write_text("name,group\nu,x\nv,x\nw,y\n")
    assert load("a.npy", metadata="s.csv").ids.tolist() == ["u", "v", "w"]
    assert load("a.npy", metadata="s.csv", id="name").ids.tolist() == ["u", "v", "w"]
    np.save("labels.npy", ["x", "y"])
    with pytest.raises(UserError, match="2 rows for 3 samples"):
        load("a.npy", metadata="labels.npy")


def test_labels_are_classes_or_a_quantity(load):
    table = "a,cluster,dose,kind\n" + "".join(
        f"{i},{i % 3 * 5},{i / 7},{['x', 'NA'][i % 2]}\n" for i in range(12)
    )
    assert load("t.csv", table, label="cluster").classes.names == ("0", "5", "10")
    assert load("t.csv", label="dose").classes is None
    data = load("t.csv", label="kind")
    assert (data.classes.codes[:2].tolist(), data.metadata["kind"][1]) == ([0, -1], "NA")


def test_sources_follow_their_rows(load):
    X = np.arange(40.0).reshape(20, 2)
    np.save("s.npy", -X)
    X[3, 0] = np.nan
    np.save("a.npy", X)
    data = load("a.npy", sources="s.npy", missing="drop", subsample=10)
    assert (data.sources == -data.X).all()
    np.save("s.npy", X.T)
    with pytest.raises(UserError, match=r"s\.npy: 2 rows of 20 sources for 20 samples"):
        load("a.npy", sources="s.npy")
