"""Documents as directions in a space of a few topics, from their words or their embeddings."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from softmeans.engine.threads import single_threaded_blas
from softmeans.extractors.base import Extraction, Extractor
from softmeans.extractors.words import are_telling, count_words

MAX_WORDS = 50_000


@dataclass(frozen=True, eq=False)
class WordWeights:
    """The TF-IDF weight of each word (a column of `weights`) in each document (a row)."""

    words: list[str]
    weights: sparse.csr_array


@dataclass(frozen=True, eq=False)
class Embedded:
    """Embeddings with the texts they stand for, whose words then describe the clusters."""

    embeddings: Any
    texts: list[str]


def as_texts(documents: Any, column: str | None = None) -> list[str]:
    """Read a sequence of texts, or a data frame's `column`. None and NaN are empty texts."""
    if isinstance(documents, pd.DataFrame) and column in documents:
        documents = documents[column]
    if isinstance(documents, str | bytes | pd.DataFrame) or not np.iterable(documents):
        raise ValueError(f"Give a list or column of texts, not one {type(documents).__name__}.")
    texts = list(documents)
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            if pd.isna(text) is not True:
                raise ValueError(f"Document {number} is of type {type(text).__name__}, not text.")
            texts[number] = ""
    return texts


class _Projecting(Extractor):
    """Keeps the main directions in which documents differ, and of each document its direction."""

    kind = "text"

    def __init__(self, n_components: int = 20) -> None:
        self.n_components = n_components

    def fit(self, objects: Any, y: None = None) -> Self:
        """Learn the directions in which the documents differ most."""
        self.fit_extract(objects)
        return self

    def _learn_directions(self, rows: Any, known: np.ndarray) -> None:
        rows = rows[known]
        if rows.shape[0] < 2 or abs(rows[1:] - rows[:-1]).max() < 1e-6:
            raise ValueError(
                "The documents that are not empty are all alike. Give some that differ."
            )
        if min(rows.shape) > self.n_components + 1:
            with single_threaded_blas():  # Threads make ARPACK's many small steps slower.
                pca = PCA(self.n_components, svd_solver="arpack", random_state=0).fit(rows)
        else:
            pca = PCA(svd_solver="full").fit(rows.toarray() if sparse.issparse(rows) else rows)
        real = pca.explained_variance_ > 1e-8 * pca.explained_variance_[0]
        self.mean_ = pca.mean_
        self.components_ = pca.components_[real][: self.n_components]
        self.length_ = float(np.sqrt(pca.explained_variance_[: len(self.components_)].sum()))

    def _project(self, rows: Any, known: np.ndarray) -> np.ndarray:
        features = rows @ self.components_.T - self.mean_ @ self.components_.T
        return np.where(known[:, None], normalize(features.astype(float)), np.nan)

    def _unproject(self, features: np.ndarray) -> np.ndarray:
        return self.length_ * features @ self.components_ + self.mean_


class TextExtractor(_Projecting):
    """Describe each document by its words: TF-IDF, its principal components, unit length.

    It takes a list of texts. A document with no word that another one has gets NaN, and so no
    cluster.

    Parameters
    ----------
    n_components : int, default=20
        How many components to keep. Keep about two for each cluster, if that is more.
    column : str, optional
        Where a data frame has its texts.
    whole_files : bool, default=False
        Whether `predict_text` takes a text file for one document, and not one on each line.

    Attributes
    ----------
    words_ : list of str
        Up to 50,000 words that at least two documents have.
    idf_ : ndarray
        Each word's weight.
    mean_, components_ : ndarray
        Of the principal component analysis.
    length_ : float
        A typical document's length along the components.
    """

    def __init__(
        self, n_components: int = 20, column: str | None = None, whole_files: bool = False
    ) -> None:
        self.n_components = n_components
        self.column = column
        self.whole_files = whole_files

    def fit_extract(self, objects: Any) -> Extraction:
        """Fit, and return the documents' features."""
        found, self.idf_ = learn_words(as_texts(objects, self.column))
        self.words_ = found.words
        if not self.words_:
            raise ValueError(
                "No two documents have a word in common, apart from numbers and words like 'the'. "
                "Give more or longer documents, or their embeddings."
            )
        known = np.diff(found.weights.indptr) > 0
        self._learn_directions(found.weights, known)
        return Extraction(self._project(found.weights, known), layout=found)

    def extract(self, objects: Any) -> Extraction:
        """Return the documents' features, with their `WordWeights`."""
        check_is_fitted(self)
        words, counts = count_words(as_texts(objects, self.column))
        places = pd.Index(words).get_indexer(self.words_)
        counts.resize((counts.shape[0], len(words) + 1))  # An absent word, at -1, gets zeros.
        weights = _weigh(counts[:, places], self.idf_)
        features = self._project(weights, np.diff(weights.indptr) > 0)
        return Extraction(features, layout=WordWeights(self.words_, weights))

    def inverse_transform(self, features: np.ndarray) -> pd.DataFrame:
        """Return the TF-IDF weight of each word in a typical document of these features."""
        return pd.DataFrame(self._unproject(features).clip(0), columns=self.words_)


class EmbeddingExtractor(_Projecting):
    """Describe each document by the principal components of its embedding, at unit length.

    It takes an array with a row for each document. A row of zeros or with a NaN gets no cluster.

    Parameters
    ----------
    n_components : int, default=20
        How many components to keep.

    Attributes
    ----------
    mean_, components_ : ndarray
        Of the principal component analysis.
    length_ : float
        A typical document's length along the components.
    """

    def fit_extract(self, objects: Any) -> Extraction:
        """Fit, and return the documents' features."""
        rows, known, layout = _unit_embeddings(objects)
        self._learn_directions(rows, known)
        return Extraction(self._project(rows, known), layout=layout)

    def extract(self, objects: Any) -> Extraction:
        """Return the documents' features."""
        check_is_fitted(self)
        rows, known, layout = _unit_embeddings(objects)
        if rows.shape[1] != len(self.mean_):
            raise ValueError(
                f"The model was fitted on embeddings of {len(self.mean_)} numbers, and these have "
                f"{rows.shape[1]}. Embed the documents in the same way."
            )
        return Extraction(self._project(rows, known), layout=layout)

    def inverse_transform(self, features: np.ndarray) -> pd.DataFrame:
        """Return the embedding of a typical document of these features."""
        return pd.DataFrame(self._unproject(features))


def learn_words(texts: list[str]) -> tuple[WordWeights, np.ndarray]:
    """Return the weights of the words that two or more texts have, and each word's IDF."""
    words, counts = count_words(texts)
    spread = np.bincount(counts.indices, minlength=len(words))
    kept = np.flatnonzero(are_telling(words, counts.sum(axis=0)) & (spread > 1))
    kept = np.sort(kept[np.argsort(-spread[kept], kind="stable")[:MAX_WORDS]])
    share = (spread[kept] + 1) / (np.count_nonzero(np.diff(counts.indptr)) + 2)
    # The second factor silences words that nearly all texts have: also those that no list has.
    idf = ((1 - np.log(share)) * (1 - share)).astype(np.float32)
    return WordWeights([words[at] for at in kept], _weigh(counts[:, kept], idf)), idf


def _weigh(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    weights = counts.sorted_indices()  # The order of a sum must not depend on other documents.
    weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
    return normalize(weights, copy=False) if weights.nnz else weights


def _unit_embeddings(objects: Any) -> tuple[np.ndarray, np.ndarray, WordWeights | None]:
    texts = objects.texts if isinstance(objects, Embedded) else None
    rows = np.asarray(objects.embeddings if isinstance(objects, Embedded) else objects)
    if rows.dtype.kind not in "buif" or rows.ndim != 2 or rows.size == 0:
        raise ValueError(
            "This model takes embeddings: an array of numbers with a row for each document, "
            f"not {'text' if rows.dtype.kind in 'OU' else rows.dtype} of shape {rows.shape}."
        )
    known = np.isfinite(rows).all(axis=1) & rows.any(axis=1)
    if texts is not None:
        if len(texts) != len(rows):
            raise ValueError(f"There are {len(texts)} documents, but {len(rows)} embeddings.")
        known &= [bool(text.strip()) for text in texts]
    rows = normalize(np.where(known[:, None], rows, 0), copy=False)
    return rows, known, None if texts is None else learn_words(texts)[0]
