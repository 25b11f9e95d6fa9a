import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from softmeans import FuzzyCMeans, FuzzyPipeline, GustafsonKessel
from softmeans.extractors import Extraction, Extractor
from softmeans.treatments import LabelRows

IRIS = load_iris(as_frame=True).data


@pytest.mark.parametrize("analyzer", [FuzzyCMeans, GustafsonKessel])
def test_it_equals_its_stages_run_by_hand(analyzer):
    extractor = make_pipeline(StandardScaler(), PCA(2))
    pipeline = FuzzyPipeline(clone(extractor), analyzer(3, random_state=0)).fit(IRIS[::2])
    by_hand = analyzer(3, random_state=0).fit(extractor.fit_transform(IRIS[::2]))
    new = extractor.transform(IRIS[1::2])
    assert_allclose(pipeline.apply(IRIS[1::2]), by_hand.predict_proba(new))
    assert_array_equal(pipeline.predict(IRIS[1::2]), by_hand.predict(new))
    assert pipeline.score(IRIS[1::2]) == pytest.approx(by_hand.score(new))


def test_a_treatment_gets_the_objects_and_the_original_units():
    def post(partition):
        return partition.objects, partition.centers

    objects, centers = FuzzyPipeline(StandardScaler(), FuzzyCMeans(1), post).fit_apply(IRIS)
    assert objects is IRIS
    assert_allclose(centers, [IRIS.mean()])


def test_rows_keep_their_index_with_any_transformer():
    pipeline = FuzzyPipeline(StandardScaler(), FuzzyCMeans(3, random_state=0), LabelRows())
    assert pipeline.fit(IRIS).apply(IRIS[::-7]).index.equals(IRIS.index[::-7])


def test_sparse_features():
    texts = ["red rose", "red red rose", "blue sea", "blue blue sea"]
    labels = FuzzyPipeline(TfidfVectorizer(), FuzzyCMeans(2, random_state=0)).fit_predict(texts)
    assert labels[0] == labels[1] != labels[2] == labels[3]


class Distinct(Extractor):
    def fit(self, objects, y=None):
        return self

    def extract(self, objects):
        values, where, counts = np.unique(objects, return_inverse=True, return_counts=True)
        return Extraction(values[:, None], weights=counts, layout=where)


def test_an_extractors_weights_and_layout_reach_the_later_stages():
    def post(partition):
        return partition.centers[partition.labels[partition.extraction.layout], 0]

    values = [1.0, 1.0, 1.0, 5.0]
    assert_allclose(FuzzyPipeline(Distinct(), FuzzyCMeans(1), post).fit_apply(values), [2] * 4)


def test_it_is_an_estimator():
    pipeline = FuzzyPipeline(StandardScaler(), FuzzyCMeans(m=2, random_state=0))
    with pytest.raises(NotFittedError):
        pipeline.predict(IRIS)
    search = GridSearchCV(pipeline, {"analyzer__n_clusters": [1, 3]}, cv=2).fit(IRIS)
    assert search.best_params_ == {"analyzer__n_clusters": 3}
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(IRIS), search.predict(IRIS))
