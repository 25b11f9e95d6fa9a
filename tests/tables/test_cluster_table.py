import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from softmeans import FuzzyCMeans, cluster_table
from softmeans.models.table import predict_table


def test_memberships_follow_the_formula_on_z_scores(birds):
    rows = birds[["bill", "depth", "mass"]].dropna()
    result = cluster_table(rows, 3, m=2)
    offsets = (rows.to_numpy()[:, None] - result.centers.to_numpy()) / rows.std(ddof=0).to_numpy()
    closeness = 1 / (offsets**2).sum(axis=2)
    assert_allclose(result.memberships, closeness / closeness.sum(axis=1, keepdims=True))


def test_units_do_not_matter_and_a_call_repeats(birds):
    result = cluster_table(birds, 3)
    assert_array_equal(cluster_table(birds, 3).memberships, result.memberships)
    in_tons = cluster_table(birds.assign(mass=birds["mass"] / 1e6), 3)
    assert_allclose(in_tons.memberships, result.memberships, atol=1e-6)


def test_the_index_comes_back_and_the_input_is_unchanged(birds, tmp_path):
    frame = birds.set_index("ring")
    result = cluster_table(frame, 3)
    assert frame.equals(birds.set_index("ring"))
    assert result.to_frame()[list(frame)].equals(frame)
    assert result.pipeline.apply(frame[10:20]).index.equals(frame.index[10:20])
    written = pd.read_csv(result.write(tmp_path) / "memberships.csv", dtype=str)
    assert written["ring"].tolist() == birds["ring"].tolist()


def test_a_row_between_clusters_is_ambiguous(birds):
    result = cluster_table(birds, 3)
    near, far = result.centers.iloc[0], result.centers.iloc[1]
    rows = pd.DataFrame([near, (near + far) / 2, near.where(near.index == "bill")])
    assert result.pipeline.apply(rows)["ambiguous"].tolist() == [False, True, True]


def test_profiles_cluster_by_shape_and_thin_ones_are_marked():
    generator = np.random.default_rng(0)
    shape = np.repeat(np.arange(3), 30)
    waves = np.sin(np.linspace(0, 6, 12) + 2 * shape[:, None]) + generator.normal(0, 0.1, (90, 12))
    rows = waves * generator.uniform(1, 50, (90, 1)) + generator.normal(0, 100, (90, 1))
    rows[0, 2:] = rows[1, 5:] = np.nan
    rows[2] = 7
    result = cluster_table(rows, 3, scale="rows")
    assert adjusted_rand_score(shape[3:], result.labels[3:]) == 1
    assert (result.labels[:3] == -1).tolist() == [True, False, True]
    assert np.flatnonzero(result.ambiguous).tolist() == [0, 1, 2]


def test_a_method_that_needs_whole_rows_says_which_it_left(birds):
    result = cluster_table(birds, 3, method="gustafson-kessel")
    assert np.flatnonzero(result.labels == -1).tolist() == [5, 50]
    assert "2 incomplete rows in no cluster" in str(result)


def test_a_table_without_profiles_is_refused():
    rows = np.random.default_rng(0).random((30, 3))
    rows[np.arange(30), np.arange(30) % 3] = np.nan
    with pytest.raises(ValueError, match="No row has a profile"):
        cluster_table(rows, 2, scale="rows")


def test_write_replaces_nothing_unasked(birds, tmp_path):
    cluster_table(birds, 3).write(tmp_path)
    result = cluster_table(birds, 2)
    with pytest.raises(FileExistsError, match="force=True"):
        result.write(tmp_path)
    assert len(pd.read_csv(tmp_path / "centers.csv")) == 3
    result.write(tmp_path, force=True)
    assert len(pd.read_csv(tmp_path / "centers.csv")) == 2


def test_an_unknown_method_lists_the_known_ones(birds):
    with pytest.raises(ValueError, match=r"no method 'best'.*gustafson-kessel"):
        cluster_table(birds, method="best")


def test_other_settings_reach_the_analyzer(birds):
    assert cluster_table(birds, 3, max_iter=2, tol=0).pipeline.analyzer.n_iter_ == 2


def test_predicting_leaves_an_estimator_its_column_names(birds):
    rows = birds[["bill", "depth"]].dropna()
    model = FuzzyCMeans(3, random_state=0).fit(rows)
    assert_array_equal(predict_table(model, birds.loc[rows.index]).labels, model.labels_)
    assert model.feature_names_in_.tolist() == ["bill", "depth"]


def test_renaming_the_labels_leaves_the_summary_alone():
    result = cluster_table(np.repeat([[0.5, 0.1], [9.5, 7.3]], [20, 30], axis=0), 2)
    result.labels += 1
    assert result.sizes == [20, 30]
