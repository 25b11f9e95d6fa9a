import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import StandardScaler

from softmeans import FuzzyCMeans, FuzzyPipeline, cluster_table, load, save
from softmeans.analyzer.methods import METHODS

IRIS = load_iris(as_frame=True).data


@pytest.fixture
def path(tmp_path, birds):
    save(cluster_table(birds, 3).pipeline, tmp_path / "model.npz")
    return tmp_path / "model.npz"


def rewrite(path, old="", new="", **arrays):
    with np.load(path) as file:
        entries = dict(file)
    text = entries["model.json"].tobytes().decode()
    assert old in text
    entries["model.json"] = np.frombuffer(text.replace(old, new).encode(), np.uint8)
    np.savez(path, **entries | arrays)


def test_a_pipeline_comes_back_whole(tmp_path, birds):
    pipeline = cluster_table(birds, exclude=["mass"]).pipeline
    save(pipeline, tmp_path / "any name")
    loaded = load(tmp_path / "any name")
    assert loaded.apply(birds).equals(pipeline.apply(birds))
    assert loaded.extractor.left_out_ == pipeline.extractor.left_out_
    assert loaded.analyzer.get_params() == pipeline.analyzer.get_params()
    assert_array_equal(loaded.fit(birds).predict(birds), pipeline.predict(birds))


@pytest.mark.parametrize("method", METHODS)
def test_each_estimator_comes_back_whole(tmp_path, method):
    model = METHODS[method](n_clusters=2, random_state=0).fit(IRIS)
    save(model, tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert type(loaded) is type(model)
    assert_array_equal(loaded.predict_proba(IRIS), model.predict_proba(IRIS))
    assert_array_equal(loaded.feature_names_in_, model.feature_names_in_)
    assert (loaded.m_, loaded.objective_) == (model.m_, model.objective_)


@pytest.mark.parametrize(
    "settings", [{"init": IRIS.to_numpy()[[0, 99]]}, {"random_state": np.random.RandomState(0)}]
)
def test_settings_that_are_not_plain_values(tmp_path, settings):
    model = FuzzyCMeans(np.int64(2), **settings).fit(IRIS)
    save(model, tmp_path / "model.npz")
    assert_array_equal(load(tmp_path / "model.npz").predict(IRIS), model.predict(IRIS))


def test_the_file_is_arrays_and_json(path):
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    document = json.loads(arrays["model.json"].tobytes())
    assert (document["format"], document["version"]) == ("softmeans-model", 1)
    state = document["model"]["params"]["extractor"]["state"]
    assert state["columns_"] == ["bill", "depth", "mass"]
    assert arrays[state["mean_"]["array"]].shape == (3,)


Namesake = type("FuzzyCMeans", (FuzzyCMeans,), {})


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (FuzzyPipeline(StandardScaler(), FuzzyCMeans(2)), "StandardScaler"),
        (FuzzyPipeline(None, FuzzyCMeans(2), post=repr), "repr"),
        (Namesake(2), "FuzzyCMeans"),
    ],
)
def test_anything_else_is_refused_by_name(tmp_path, model, name):
    with pytest.raises(ValueError, match=f"Cannot save {name}.*pickle"):
        save(model.fit(IRIS), tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())


def test_pickle_takes_what_save_refuses():
    pipeline = FuzzyPipeline(StandardScaler(), FuzzyCMeans(2)).fit(IRIS)
    assert_array_equal(pickle.loads(pickle.dumps(pipeline)).predict(IRIS), pipeline.predict(IRIS))


def test_save_needs_a_fitted_model_and_replaces_nothing_unasked(path):
    with pytest.raises(NotFittedError):
        save(FuzzyCMeans(), path, force=True)
    with pytest.raises(FileExistsError):
        save(FuzzyCMeans(2).fit(IRIS), path)
    assert load(path).analyzer.n_clusters_ == 3


def test_a_newer_file_asks_for_an_upgrade(path):
    rewrite(path, '"version": 1', '"version": 2')
    with pytest.raises(ValueError, match=r"version 2, newer.*upgrade"):
        load(path)


def test_a_name_in_the_file_is_never_imported(path):
    rewrite(path, '"LabelRows"', '"this"')
    with pytest.raises(ValueError, match="names 'this'"):
        load(path)
    assert "this" not in sys.modules


def test_a_pickled_array_is_never_opened(path):
    rewrite(path, extra=np.array([Path("x")]))
    with pytest.raises(ValueError, match="not a softmeans model"):
        load(path)


@pytest.mark.parametrize("means", [[0.0], [0, np.nan, 0], ["a", "b", "c"]])
def test_arrays_that_do_not_fit_together_are_refused(path, means):
    rewrite(path, **{"model.extractor.state.mean_": np.array(means)})
    with pytest.raises(ValueError, match="damaged"):
        load(path)


def test_damage_is_noticed_or_harmless(path, birds):
    content, expected = path.read_bytes(), load(path).predict_proba(birds)
    for position in range(0, len(content), 61):
        flipped = bytes([content[position] ^ 0xFF])
        for damaged in content[:position], content[:position] + flipped + content[position + 1 :]:
            path.write_bytes(damaged)
            try:
                model = load(path)
            except ValueError as error:
                message = str(error)
            else:
                assert_array_equal(model.predict_proba(birds), expected)
                continue
            assert "model.npz is damaged" in message
