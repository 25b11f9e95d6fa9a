import contextlib
import json
import os
import pty
import re
import resource
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score

from softmeans import FuzzyCMeans, cluster_table, save
from softmeans.analyzer.methods import METHODS

COMMAND = Path(sys.executable).with_name("softmeans")
OURS = ["cluster", "membership_0", "membership_1", "membership_2", "ambiguous"]
FILES = ["centers.csv", "memberships.csv", "model.npz", "report.html"]


def text_of(path):
    return pd.read_csv(path, dtype=str, na_filter=False)


def test_one_word_and_a_file_give_the_whole_answer(softmeans, birds):
    result = softmeans("table birds.csv")
    assert "k = 3." in result.stdout
    assert "runner-up" in result.stdout
    assert "ring (identifier); kind (text); year (year)" in result.stdout
    assert "birds-clusters" in result.stdout
    assert sorted(os.listdir("birds-clusters")) == FILES

    written = text_of("birds-clusters/memberships.csv")
    assert list(written) == [*birds, *OURS]
    assert written[list(birds)].equals(text_of("birds.csv"))
    rows = pd.read_csv("birds-clusters/memberships.csv")
    assert rows.loc[5, ["cluster", "ambiguous"]].tolist() == [-1, True]
    assert adjusted_rand_score(rows["kind"].drop(5), rows["cluster"].drop(5)) == 1
    assert_allclose(rows[OURS[1:-1]].sum(axis=1), 1, atol=1e-8)
    centers = pd.read_csv("birds-clusters/centers.csv", index_col="cluster")
    assert_allclose(centers, rows.groupby("cluster")[list(centers)].mean().drop(-1), rtol=0.02)


def test_a_second_run_gets_its_own_folder_and_the_same_result(softmeans):
    softmeans("table birds.csv -k 3")
    assert "birds-clusters-2" in softmeans("table birds.csv -k 3").stdout
    for name in "memberships.csv", "centers.csv", "report.html":
        assert (
            Path("birds-clusters", name).read_text() == Path("birds-clusters-2", name).read_text()
        )


def test_json_from_standard_input(softmeans, birds):
    text = birds.to_csv(index=False, sep=";", decimal=",")
    summary = json.loads(softmeans("table - -k 3 -m 1.5 --exclude mass --json", input=text).stdout)
    expected = {"n_clusters": 3, "m": 1.5, "converged": True, "columns": ["bill", "depth"]}
    assert summary | expected == summary
    assert summary["sizes"] == [39, 40, 40]
    assert summary["objective"] > 0
    assert summary["folder"] == "stdin-clusters"


@pytest.mark.parametrize("method", METHODS)
def test_each_method_fits_and_its_model_repeats_the_fit(softmeans, method):
    softmeans(f"table birds.csv -k 3 --method {method} --out fit")
    softmeans("predict fit/model.npz birds.csv --out again")
    assert Path("again/memberships.csv").read_text() == Path("fit/memberships.csv").read_text()


def test_predict_takes_columns_in_any_order_and_single_rows(softmeans):
    softmeans("table birds.csv -k 3 --out fit")
    fitted = text_of("fit/memberships.csv")
    for rows in slice(None), slice(7, 8), slice(5, 6):
        text_of("birds.csv").iloc[rows, ::-1].to_csv("new.csv", index=False)
        softmeans("predict fit new.csv --out again --force")
        again = text_of("again/memberships.csv")
        assert again[list(fitted)].equals(fitted[rows].reset_index(drop=True))


def test_predict_refuses_more_unnamed_columns_than_the_fit_had(softmeans, birds):
    save(cluster_table(birds[["bill", "depth"]].to_numpy(), 3).pipeline, "model.npz")
    birds[["mass", "bill", "depth"]].to_csv("new.csv", index=False, header=False)
    assert (
        "3 columns, and the fit had 2" in softmeans("predict model.npz new.csv", fails=True).stderr
    )


def test_predict_takes_an_estimator_that_was_saved_alone(softmeans, birds):
    rows = birds[["depth", "bill"]]
    model = FuzzyCMeans(3, random_state=0).fit(rows)
    save(model, "bare.npz")
    softmeans("predict bare.npz birds.csv --out again")
    assert pd.read_csv("again/memberships.csv")["cluster"].tolist() == model.predict(rows).tolist()


def test_earlier_results_are_kept_and_not_clustered(softmeans):
    softmeans("table birds.csv -k 3 --out first")
    summary = json.loads(softmeans("table first/memberships.csv -k 3 --out second --json").stdout)
    assert summary["columns"] == ["bill", "depth", "mass"]
    first, second = text_of("first/memberships.csv"), text_of("second/memberships.csv")
    assert list(second) == [*first, *(f"{name}_2" for name in OURS)]
    assert second[list(first)].equals(first)


def test_blank_and_repeated_column_names_come_back(softmeans, birds):
    birds.iloc[:, 1:5].to_csv("odd.csv", index=False, header=["", "x", "x", " y"])
    softmeans("table odd.csv -k 3 --out fit")
    assert Path("fit/memberships.csv").read_text().startswith(",x,x, y,cluster,")


def test_a_stray_word_is_reported_once(softmeans, birds):
    birds.astype({"bill": object}).replace({"bill": {birds["bill"][9]: "lost"}}).to_csv("b.csv")
    assert softmeans("table b.csv -k 3").output.count("Column 'bill' has 'lost'") == 1


def test_a_file_cannot_steer_the_terminal(softmeans, birds):
    birds.rename(columns={"bill": "\x1b]0;bill\x07"}).to_csv("b.csv", index=False)
    assert "\x1b" not in softmeans("table b.csv -k 3", color=True).output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("table absent.csv", "no file absent.csv"),
        ("table empty.csv", "empty.csv is empty"),
        ("table taken", "not Parquet"),
        ("table birds.csv --columns bil", "no column 'bil'"),
        ("table birds.csv -k 500", "500"),
        ("table birds.csv -k 0", "at least 1"),
        ("table birds.csv -m nan", "at least 1"),
        ("table birds.csv --method best", "'best' is not one of"),
        ("table birds.csv --out taken", "--force"),
        ("table birds.csv --out birds.csv", "not a folder"),
        ("table birds.csv --sheet May", "needs a workbook"),
        ("table birds.csv --scheduler here", "needs a .npy file"),
        ("predict birds.csv birds.csv", "not a softmeans model"),
        ("predict taken narrow.csv", "no column 'depth'"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(softmeans, birds, arguments, cause):
    Path("empty.csv").touch()
    birds.drop(columns="depth").to_csv("narrow.csv")
    save(cluster_table(birds, 3).pipeline, "taken/model.npz")
    before = sorted(Path().rglob("*"))
    result = softmeans(arguments, fails=True)
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert not result.stdout
    assert sorted(Path().rglob("*")) == before


def test_a_disk_that_takes_no_more_leaves_the_earlier_results(softmeans):
    softmeans("table birds.csv -k 3 --out fit")
    before = {path: path.read_bytes() for path in Path("fit").iterdir()}
    result = subprocess.run(
        [COMMAND, "table", "birds.csv", "-k", "3", "--exclude", "mass", "--out", "fit", "--force"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert re.fullmatch("Error: File too large. Nothing was written.*\n", result.stderr)
    assert {path: path.read_bytes() for path in Path("fit").iterdir()} == before


def test_progress_shows_on_a_terminal_only(softmeans):
    softmeans("table birds.csv -k 3")
    assert softmeans("table birds.csv -k 3").stderr == ""
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [COMMAND, "table", "birds.csv", "-k", "3", "--json"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
    ) as process:
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as file, contextlib.suppress(OSError):
            while part := file.read(4096):
                shown += part
        assert json.load(process.stdout)["n_clusters"] == 3
    assert b"Writing the results" in shown


def test_a_run_that_compiles_says_so_once():
    # A kernel that is in no cache stands for a first run, which would take many seconds.
    script = """
import numba, softmeans.cli
softmeans.cluster_table = lambda *_, **__: exit(numba.njit(lambda: 0)() + numba.njit(lambda: 0)())
softmeans.cli.main(["table", "any.csv"])
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stderr == "Compiling for this machine, which makes a first run slower.\n"


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from softmeans.cli import main; main(['--help'], standalone_mode=False);"
        "print(sorted({'numpy', 'pandas', 'numba', 'matplotlib', 'rich'} & set(sys.modules)))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "predict" in output
    assert output.endswith("[]\n")
