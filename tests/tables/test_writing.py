import csv
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from softmeans.io.folder import fresh_folder, output_folder
from softmeans.io.writing import beside, write_csv


def round_trip(frame, folder):
    write_csv(frame, folder / "out.csv")
    with open(folder / "out.csv", newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-1-1", "@SUM(A1)", "\t=1", " =1", "-2+3|cmd"])
def test_formulas_stay_text(tmp_path, cell):
    rows = round_trip(pd.DataFrame({cell: ["-5", cell]}), tmp_path)
    assert rows == [[f"'{cell}"], ["-5"], [f"'{cell}"]]


def test_numbers_and_harmless_text_are_not_marked(tmp_path):
    cells = ["-5", "+3", "-1,5", "-1.5e-3", "-1 200", "-5%", " -5", "-", "007", "a=b", "<b>", "'x"]
    assert round_trip(pd.DataFrame({"x": cells}), tmp_path)[1:] == [[cell] for cell in cells]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.text('a0 ,;"\r\n\té=-'), min_size=2, max_size=2), min_size=1))
def test_only_an_apostrophe_is_ever_added(tmp_path_factory, rows):
    written = round_trip(pd.DataFrame(rows), tmp_path_factory.getbasetemp())[1:]
    for before, after in zip(np.ravel(rows), np.ravel(written), strict=True):
        assert after in (before, f"'{before}")
        assert not after.startswith("=")


def test_typed_values_keep_every_digit(tmp_path):
    frame = pd.DataFrame(
        {
            "id": pd.array([2**60 + 1, None], "Int64"),
            "x": [0.1 + 0.2, np.nan],
            "mixed": [-5, "007"],
            "sheet": [datetime(2024, 2, 29), "soon"],
            "day": pd.to_datetime(["2024-02-29", None]),
        }
    )
    assert round_trip(frame, tmp_path)[1:] == [
        [str(2**60 + 1), "0.30000000000000004", "-5", "2024-02-29", "2024-02-29"],
        ["", "", "007", "soon", ""],
    ]


def test_our_columns_get_the_first_free_suffix():
    ours = pd.DataFrame({"cluster": [0], "ambiguous": [True]})
    twice = beside(beside(pd.DataFrame({"Cluster": ["a"]}), ours), ours)
    assert list(twice) == ["Cluster", "cluster_2", "ambiguous_2", "cluster_3", "ambiguous_3"]


def write(folder, *, force=False, fail=False):
    with output_folder(folder, force=force) as staged:
        (staged / "a").write_text("new")
        if fail:
            raise OSError("the disk is full")
        (staged / "b").write_text("new")


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_failure_leaves_nothing(tmp_path):
    with pytest.raises(OSError, match="full"):
        write(tmp_path / "deep" / "out", fail=True)
    assert contents(tmp_path) == {}


def test_only_force_replaces_and_only_our_files(tmp_path):
    (tmp_path / "b").write_text("old")
    (tmp_path / "theirs").write_text("old")
    with pytest.raises(FileExistsError, match="--force"):
        write(tmp_path)
    assert contents(tmp_path) == {"b": "old", "theirs": "old"}
    write(tmp_path, force=True)
    assert contents(tmp_path) == {"a": "new", "b": "new", "theirs": "old"}


def test_a_failed_move_brings_the_old_files_back(tmp_path, monkeypatch):
    def rename(source, target):
        if source.parts[-2:] == ("new", "b"):
            raise OSError("the disk is full")
        return source.replace(target)

    (tmp_path / "a").write_text("old")
    (tmp_path / "b").write_text("old")
    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(OSError, match="full"):
        write(tmp_path, force=True)
    assert contents(tmp_path) == {"a": "old", "b": "old"}


def test_a_file_is_never_taken_for_the_folder(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(NotADirectoryError):
        write(tmp_path / "out", force=True)


def test_fresh_folders_count_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(3):
        fresh_folder("run").mkdir()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run", "run-2", "run-3"]
